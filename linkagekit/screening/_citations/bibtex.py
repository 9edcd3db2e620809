"""BibTeX, through bibtexparser, with its LaTeX turned into text by pylatexenc."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from linkagekit._support import import_extra
from linkagekit.errors import FileFormatError, MissingExtraError
from linkagekit.screening._citations.citation import Citation, members, real_title
from linkagekit.screening._citations.identifiers import clean_doi, doi_in_links, pmid_in_tags
from linkagekit.screening._citations.tagged import first, refuse_other_format

BIBTEX_START = re.compile(r"(?:\A|[\r\n])[ \t]*@[A-Za-z]+\s*[{(]")
_LATEX = re.compile(r"[\\{}~]|--|``")
# Databases leave these bare, where LaTeX would drop the rest of the line or the sign itself.
_BARE = re.compile(r"(?<!\\)[%&#]|(?<![^\s(])~")
_DOLLAR = re.compile(r"(?<!\\)\$")
_COMMAND = re.compile(r"\\[A-Za-z]+|\{[^{}]*\}")


@contextmanager
def _quiet(*libraries: str) -> Iterator[None]:
    """Keep what the parsers log off the console; the faults that matter are raised."""
    handler = logging.NullHandler()
    for library in libraries:
        logging.getLogger(library).addHandler(handler)
    try:
        yield
    finally:
        for library in libraries:
            logging.getLogger(library).removeHandler(handler)


def _is_formula(between: str, after: str) -> bool:
    """Tell what stands between two dollar signs from the words between two prices."""
    if re.match(r"\s*\.?\d", between) and after[:1].isdigit() and "\\" not in between:
        return False  # $5-$10
    bare = _COMMAND.sub("", between)
    return not (re.search(r"\s", bare) and re.search(r"[^\W\d_]{2}", bare))


def _with_prices_escaped(text: str) -> str:
    start, *pieces = _DOLLAR.split(text)
    done, at = [start], 0
    while at < len(pieces):
        formula = at + 1 < len(pieces) and _is_formula(pieces[at], pieces[at + 1])
        done.append(f"${pieces[at]}${pieces[at + 1]}" if formula else rf"\${pieces[at]}")
        at += 1 + formula
    return "".join(done)


def _decoder() -> Callable[[str], str]:
    latex = import_extra("pylatexenc.latex2text", "screening").LatexNodes2Text()

    def decode(text: str) -> str:
        if not _LATEX.search(text):
            return text
        escaped = _BARE.sub(
            lambda sign: r"\textasciitilde{}" if sign[0] == "~" else "\\" + sign[0], text
        )
        try:
            return str(latex.latex_to_text(_with_prices_escaped(escaped)))
        except Exception:  # it fails in many ways on a macro that lacks its arguments
            return re.sub("[{}]", "", text)

    return decode


def _entries(text: str, name: str) -> Iterator[tuple[str, dict[str, str]]]:
    parser = import_extra("bibtexparser", "screening")
    if not hasattr(parser, "parse_string"):
        raise MissingExtraError("This needs bibtexparser 2. Run: pip install -U bibtexparser.")
    entries = []
    strings: dict[str, str] = {}
    for block in parser.parse_string(text.replace("\xa0", " "), parse_stack=[]).blocks:
        # Databases repeat keys and fields, which loses nothing.
        while getattr(block, "ignore_error_block", None) is not None:
            block = block.ignore_error_block
        if isinstance(block, parser.model.ImplicitComment):
            for number, line in enumerate(block.raw.splitlines(), block.start_line + 1):
                refuse_other_format(line, number, name, "BibTeX")
        try:
            if isinstance(block, parser.model.ParsingFailedBlock):
                raise ValueError
            if isinstance(block, parser.model.String):
                strings[block.key.lower()] = _expanded(block.value, strings)
            elif isinstance(block, parser.model.Entry):
                entries.append((block.key.lower(), block.entry_type, _fields(block, strings)))
        except ValueError:
            raise FileFormatError(
                f"The entry that starts in line {block.start_line + 1} of {name} is damaged or "
                "cut short. Check its braces and commas, or export the file again."
            ) from None
    parents = {key: fields for key, _, fields in entries}
    for _, kind, fields in entries:
        parent = parents.get(fields.get("crossref", "").lower(), {})
        shared = {key: parent[key] for key in ("year", "date", "volume") if key in parent}
        yield kind, {"booktitle": first(parent, "booktitle", "title")} | shared | fields


def _fields(entry: Any, strings: dict[str, str]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for field in entry.fields:
        # bibtexparser takes a comment on the line before for the start of the key.
        key, value = field.key.lower().rpartition("\n")[2].strip(), _expanded(field.value, strings)
        if key == "keywords" and key in fields:
            fields[key] += f"; {value}"
        else:
            fields[key] = fields.get(key) or value
    return fields


def _expanded(value: str, strings: dict[str, str]) -> str:
    """Join the pieces of ``name # "text" # {text}``, which bibtexparser leaves as they are."""
    pieces, start, depth, quoted = [], 0, 0, False
    for sign in re.finditer(r'\\.|[{}"#=]', value):
        depth += (sign[0] == "{") - (sign[0] == "}")
        quoted ^= sign[0] == '"' and not depth
        if sign[0] in "#=" and not depth and not quoted:
            if sign[0] == "=":
                raise ValueError("A comma is missing, so the value has swallowed the next field.")
            pieces.append(value[start : sign.start()].strip())
            start = sign.end()
    pieces.append(value[start:].strip())
    return "".join(p[1:-1] if p[:1] in '{"' else strings.get(p.lower(), p) for p in pieces)


def _citation(kind: str, entry: dict[str, Any], decode: Callable[[str], str]) -> Citation:
    split = import_extra("bibtexparser.middlewares.names", "screening").split_multiple_persons_names
    byline = first(entry, "author", *["editor"] * (kind in ("book", "proceedings")))
    keywords = [
        decode(first(entry, key)) for key in ("keywords", "author_keywords", "keywords-plus")
    ]
    url, database = re.sub(r"\\url|[\\{}]", "", first(entry, "url")), first(entry, "eprinttype")
    return Citation(
        title=real_title(decode(first(entry, "title"))),
        abstract=decode(first(entry, "abstract")),
        authors="; ".join(decode(person) for person in split(byline) if person != "others"),
        journal=decode(first(entry, "journal", "journaltitle", "booktitle")),
        year=first(entry, "year", "date"),
        volume=decode(first(entry, "volume")),
        issue=decode(first(entry, "number", "issue")),
        pages=re.sub(r"\s*[-\u2013]+\s*", "-", decode(first(entry, "pages", "article-number"))),
        doi=clean_doi(re.sub("[{}]", "", first(entry, "doi")))
        or doi_in_links([first(entry, "note")]),
        pmid=first(entry, "pmid", "pubmed_id")
        or pmid_in_tags(database, {"AN": first(entry, "eprint"), "N1": first(entry, "note")}),
        keywords="; ".join(
            k for own in keywords for k in members(own if ";" in own else own.replace(",", ";"))
        ),
        urls=url,
        reference_type=kind,
    )


def parse_bibtex(text: str, name: str) -> list[Citation]:
    with _quiet("bibtexparser", "pylatexenc"):
        entries, decode = list(_entries(text, name)), _decoder()
        return [_citation(kind.lower(), entry, decode) for kind, entry in entries]

"""Searching PubMed and fetching its citations."""

import re
from collections.abc import Iterable

import pandas as pd

from linkagekit._support import check_count, progress_bar, warn
from linkagekit._values.texts import as_text
from linkagekit.errors import DataWarning, InputError, LinkagekitError, ShortfallWarning
from linkagekit.screening._citations.citation import Citation, citation_frame
from linkagekit.screening._citations.eutils import Service
from linkagekit.screening._citations.pubmed_xml import PUBMED_ROOTS, parse_pubmed

SEARCH_CAP = 9_999


def fetch_pubmed(
    pmids: Iterable[str | int] | None = None,
    *,
    query: str | None = None,
    email: str,
    api_key: str | None = None,
    limit: int | None = None,
    batch_size: int = 200,
    retries: int = 5,
    progress: bool = True,
) -> pd.DataFrame:
    """Download citations from PubMed, by PMID or by query. Needs the ``screening`` extra.

    Requests keep to NCBI's limit of 3 a second, or 10 with a key.

    Parameters
    ----------
    pmids
        The citations to fetch. One that is repeated is fetched once.
    query
        A PubMed search, in place of ``pmids``. NCBI lists at most 9,999 results, so a search
        that finds more is refused unless ``limit`` is given.
    email
        Your address, which NCBI asks for.
    api_key
        Your NCBI key.
    limit
        Fetch only this many of the query's results, in PubMed's order.
    batch_size
        The citations in each request.
    retries
        How often to repeat a failed request, after pauses of 1, 2, 4, ... seconds.
    progress
        Show a bar if the download is long.

    Returns
    -------
    DataFrame
        As from :func:`read_citations`, in the order asked for. PMIDs that PubMed lacks, and a
        search that finds nothing, give a warning. So does a batch that fails for good after others
        have come: those are returned, and ``attrs["unfetched"]`` lists the PMIDs that remain.
    """
    if (pmids is None) == (query is None):
        raise InputError("Give either PMIDs or query=, such as query='asthma[mh] AND 2020[dp]'.")
    size, service = check_count(batch_size, "batch_size"), Service(email, api_key, retries)
    if pmids is not None and limit is not None:
        raise InputError("limit= applies to a query. Pass fewer PMIDs instead.")
    wanted = _search(service, query, limit) if pmids is None else _checked(pmids)
    found: dict[str, Citation] = {}
    answered = 0
    with progress_bar(len(wanted), "Fetching", progress, "citation") as bar:
        while batch := wanted[answered : answered + size]:
            try:
                root = service.ask("efetch", lambda reply: reply.tag in PUBMED_ROOTS, id=batch)
            except LinkagekitError as error:
                if not found:
                    raise
                warn(
                    ShortfallWarning,
                    f"Only the first {answered:,} of the {len(wanted):,} PMIDs were fetched. "
                    f"{error} For the rest, call fetch_pubmed(papers.attrs['unfetched'], ...).",
                )
                break
            records = parse_pubmed(("end", element) for element in [*root, root])
            found |= {citation.pmid: citation for citation in records}
            answered += len(batch)
            bar.update(len(batch))
    if missing := [pmid for pmid in wanted[:answered] if pmid not in found]:
        warn(
            DataWarning,
            f"PubMed has no citation for {len(missing):,} of the {len(wanted):,} PMIDs, such as "
            f"{', '.join(missing[:5])}. They may be mistyped or withdrawn.",
        )
    papers = citation_frame((found[pmid] for pmid in wanted if pmid in found), markup=False)
    if answered < len(wanted):
        papers.attrs["unfetched"] = wanted[answered:]
    return papers


def _checked(pmids: Iterable[str | int]) -> list[str]:
    single = isinstance(pmids, str) or not isinstance(pmids, Iterable)
    texts = [as_text(pmids)] if single else [as_text(pmid) for pmid in pmids]
    for text in texts:
        if not re.fullmatch(r"0*[1-9][0-9]{0,9}", text):
            raise InputError(f"{text!r} is not a PMID. Give numbers, or pass a search as query=.")
    return list(dict.fromkeys(text.lstrip("0") for text in texts))


def _search(service: Service, query: object, limit: int | None) -> list[str]:
    if not isinstance(query, str) or not query.strip():
        raise InputError(f"query must be a PubMed search, such as 'asthma[mh]'; got {query!r}.")
    most = None if limit is None else check_count(limit, "limit")
    root = service.ask(
        "esearch",
        lambda reply: reply.findtext("Count", "").isdecimal(),
        term=query,
        retmax=min(most or SEARCH_CAP, SEARCH_CAP),
    )
    count = int(root.findtext("Count", ""))
    expected = min(count, most or count)
    if expected > SEARCH_CAP:
        raise InputError(
            f"The search finds {count:,} citations, but NCBI lists at most {SEARCH_CAP:,}. Split "
            "it by date, adding such terms as AND 2015:2019[dp], or take the first with "
            f"limit={SEARCH_CAP}."
        )
    pmids = _checked([found.text or "" for found in root.iterfind("IdList/Id")])[:expected]
    unknown = root.findall("ErrorList/*") + root.findall("WarningList/QuotedPhraseNotFound")
    if ignored := [term.text for term in unknown]:
        warn(DataWarning, f"PubMed did not recognise {ignored!r} in the query. Check the spelling.")
    if ignored := [term.text for term in root.iterfind("WarningList/PhraseIgnored")]:
        warn(DataWarning, f"PubMed ignored {ignored!r} in the query. Check what it searched for.")
    if not count:
        warn(DataWarning, f"PubMed finds nothing for {query!r}. Broaden the search.")
    elif len(pmids) < expected:
        warn(
            ShortfallWarning,
            f"NCBI listed only {len(pmids):,} of the {expected:,} results. Try again later.",
        )
    return pmids

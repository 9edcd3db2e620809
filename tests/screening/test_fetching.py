"""Every request goes to a stand-in for the E-utilities, on the loopback interface."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pytest

from linkagekit.errors import InputError, LinkagekitError, LinkagekitWarning, ShortfallWarning
from linkagekit.screening import fetch_pubmed
from linkagekit.screening._citations import eutils

Entrez = pytest.importorskip("Bio.Entrez")
EMAIL = "reader@example.org"


def answer(query, hits):
    if "term" in query:
        ids = "".join(f"<Id>{k + 1}</Id>" for k in range(min(hits, int(query["retmax"]))))
        return f"<eSearchResult><Count>{hits}</Count><IdList>{ids}</IdList></eSearchResult>"
    articles = "".join(
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><ArticleTitle>Paper {pmid}"
        "</ArticleTitle></Article></MedlineCitation></PubmedArticle>"
        for pmid in sorted(query["id"].split(","))
        if int(pmid) < 1000
    )
    return f"<PubmedArticleSet>{articles}</PubmedArticleSet>"


@pytest.fixture
def ncbi(monkeypatch):
    """``script`` holds statuses or bodies to send first. Time passes only by sleeping."""
    state = SimpleNamespace(hits=5, script=[], queries=[], times=[], pauses=[], now=0.0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            query = dict(parse_qsl(form or urlsplit(self.path).query))
            state.queries.append(query)
            state.times.append(state.now)
            step = state.script.pop(0) if state.script else answer(query, state.hits)
            self.send_response(step if isinstance(step, int) else 200)
            self.send_header("Content-Type", "text/xml")
            if step == 503:
                self.send_header("Retry-After", "30")
            self.end_headers()
            self.wfile.write(str(step).encode())

        do_POST = do_GET

        def log_message(self, *arguments):
            pass

    def urlopen(request):
        url = f"http://127.0.0.1:{server.server_port}/?{urlsplit(request.full_url).query}"
        return build_opener(ProxyHandler({})).open(Request(url, request.data))

    def sleep(seconds):
        state.now += seconds

    server = HTTPServer(("127.0.0.1", 0), Handler)
    monkeypatch.setattr(Entrez, "urlopen", urlopen)
    monkeypatch.setattr(Entrez, "time", SimpleNamespace(time=lambda: state.now, sleep=sleep))
    monkeypatch.setattr(Entrez._open, "previous", 0)
    monkeypatch.setattr(eutils, "sleep", state.pauses.append)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield state
    server.shutdown()
    server.server_close()


def test_pmids_come_in_batches_in_the_order_asked(ncbi):
    papers = fetch_pubmed([*range(450, 0, -1), "7", 8.0], email=EMAIL)
    assert papers["title"].tolist() == [f"Paper {k}" for k in range(450, 0, -1)]
    assert [query["id"].count(",") + 1 for query in ncbi.queries] == [200, 200, 50]
    assert {query["email"] for query in ncbi.queries} == {EMAIL}


@pytest.mark.parametrize(("key", "rate"), [(None, 3), ("key", 10)])
def test_the_rate_limit_is_kept(ncbi, key, rate):
    assert len(fetch_pubmed(query="pain", email=EMAIL, api_key=key, batch_size=1)) == 5
    assert 0.999 / rate <= np.diff(ncbi.times).min() < 1.5 / rate


def test_failures_are_retried_after_growing_pauses(ncbi):
    ncbi.script, tries = [429, 500, "<PubmedArticleSet><Pub", 503], Entrez.max_tries
    assert fetch_pubmed(3, email=EMAIL)["pmid"].tolist() == ["3"]
    assert (ncbi.pauses, len(ncbi.queries), Entrez.max_tries) == ([1, 2, 4, 30], 5, tries)


@pytest.mark.parametrize(
    ("script", "message", "requests"),
    [
        ([429] * 9, r"3 tries \(HTTP 429", 3),
        ([400] * 3, "refused", 3),
        ([403], "refused", 1),
        (["<eSearchResult><ERROR>Bad term</ERROR></eSearchResult>"] * 3, "Bad term", 3),
        (["<html/>"] * 3, "not a search result", 3),
    ],
)
def test_lasting_failures_are_explained(ncbi, script, message, requests):
    ncbi.script = list(script)
    with pytest.raises(LinkagekitError, match=message) as caught:
        fetch_pubmed(query="pain", email=EMAIL, api_key="private", retries=2)
    assert len(ncbi.queries) == requests
    assert "private" not in str(caught.value)


PASSING = [
    400,
    "<eFetchResult><ERROR>Backend failed</ERROR></eFetchResult>",
    "<PubmedArticleSet><ERROR>Backend failed</ERROR></PubmedArticleSet>",
    "<eSearchResult><Count>0</Count><ERROR>Backend failed</ERROR></eSearchResult>",
    "<ERROR>Backend failed</ERROR>",
    "<html><body>Busy</body></html>",
    "<!DOCTYPE html><html><body>Busy<br></body></html>",
    '{"error": "API rate limit exceeded"}',
    "",
]


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_is_retried_in_the_search_and_in_any_batch(ncbi, fault):
    search = answer({"term": "", "retmax": 9}, 3)
    ncbi.script = [fault, search, answer({"id": "1,2"}, 0), fault]
    assert fetch_pubmed(query="pain", email=EMAIL, batch_size=2)["pmid"].tolist() == ["1", "2", "3"]
    assert [query.get("id") for query in ncbi.queries] == [None, None, "1,2", "3", "3"]


@pytest.mark.parametrize("fault", [403, 500, *PASSING[:2]])
def test_earlier_batches_outlive_a_lasting_fault(ncbi, fault):
    ncbi.script = [answer({"id": "1,2"}, 0), *[fault] * 2]
    with pytest.warns(ShortfallWarning, match="first 2 of the 5 PMIDs.*unfetched"):
        papers = fetch_pubmed(range(1, 6), email=EMAIL, batch_size=2, retries=1)
    assert papers["pmid"].tolist() == ["1", "2"]
    ncbi.script = []
    rest = fetch_pubmed(papers.attrs["unfetched"], email=EMAIL)
    assert (rest["pmid"].tolist(), rest.attrs) == (["3", "4", "5"], {})


def test_a_stalled_request_is_given_up(monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(Entrez, "efetch", lambda **query: released.wait())
    monkeypatch.setattr(eutils, "_TIMEOUT", 0.01)
    with pytest.raises(LinkagekitError, match="TimeoutError"):
        fetch_pubmed([1], email=EMAIL, retries=0)
    released.set()


def test_a_search_past_the_cap_is_refused_unless_limited(ncbi):
    ncbi.hits = 25_000
    with pytest.raises(InputError, match="25,000 citations.*9,999.*by date"):
        fetch_pubmed(query="pain", email=EMAIL)
    assert len(ncbi.queries) == 1
    assert len(fetch_pubmed(query="pain", email=EMAIL, limit=3)) == 3


def test_what_is_not_found_gives_a_warning(ncbi):
    with pytest.warns(LinkagekitWarning, match="1 of the 2 PMIDs, such as 5000"):
        assert len(fetch_pubmed([1, 5000], email=EMAIL)) == 1
    ncbi.hits = 0
    with pytest.warns(LinkagekitWarning, match="finds nothing"):
        assert fetch_pubmed(query="pain", email=EMAIL)["title"].empty


@pytest.mark.parametrize(
    ("group", "tag", "message"),
    [
        ("WarningList", "QuotedPhraseNotFound", "did not recognise"),
        ("ErrorList", "PhraseNotFound", "did not recognise"),
        ("WarningList", "PhraseIgnored", "ignored"),
    ],
)
def test_a_phrase_that_pubmed_ignored_gives_a_warning(ncbi, group, tag, message):
    ignored = f"<{group}><{tag}>a b</{tag}></{group}>"
    ncbi.script = [answer({"term": "", "retmax": 2}, 2).replace("</IdList>", "</IdList>" + ignored)]
    with pytest.warns(LinkagekitWarning, match=f"{message} .'a b'"):
        assert len(fetch_pubmed(query='"a b" OR pain', email=EMAIL)) == 2


def test_a_real_search_reply_is_understood(ncbi, benchmark_data):
    ncbi.script = [(benchmark_data / "exports" / "esearch1.xml").read_text()]
    with pytest.warns(LinkagekitWarning, match="20 of the 20 PMIDs, such as 41282813"):
        fetch_pubmed(query="biopython", email=EMAIL, limit=20)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"pmids": "pain"},
        {"pmids": [1], "query": "a"},
        {"query": " "},
        {"pmids": 1, "email": ""},
    ],
)
def test_bad_arguments_send_nothing(ncbi, options):
    with pytest.raises(InputError):
        fetch_pubmed(**{"email": EMAIL} | options)
    assert not ncbi.queries

import pandas as pd
import pytest

from linkagekit.review import Band, ReviewSet


@pytest.fixture
def job():
    """Scores and two tables, with ids that spreadsheets retype and names that look like code."""
    left = pd.DataFrame(
        {
            "name": ["<b>x</b>", "=1+1", "José Díaz", "Ann Lee", "</script><i>"],
            "born": ["1980-01-31", "1975-06-02", "1990-12-25", None, "2001-01-01"],
            "entity": [f"secret{n}" for n in range(5)],
        },
        index=["007", "1e5", "12345678901234567890", "3-4", "TRUE"],
    )
    right = pd.DataFrame(
        {
            "name": ["<b>y</b>", "=1+1", "Jose Diaz", "Anne Lee", "#N/A"],
            "born": ["1980-01-13", "1975-06-02", "1990-12-25", "1962-03-04", "02134"],
            "entity": [f"secret{n}" for n in range(5)],
        },
        index=[7, 100000, 2**53 + 1, 4, 5],
    )
    scores = pd.Series(
        {
            ("007", 7): 0.52,
            ("007", 5): 0.15,
            ("1e5", 100000): 0.6,
            ("12345678901234567890", 2**53 + 1): 0.8,
            ("3-4", 4): 0.99,
            ("TRUE", 4): 0.01,
        }
    ).rename_axis(["left", "right"])
    return scores, left, right


@pytest.fixture
def review(job):
    sample = job[0].index[[2, 4]]
    return ReviewSet(*job, columns=["name", "born"], band=Band(0.1, 0.9), pairs={"sample": sample})


@pytest.fixture
def fill(tmp_path):
    """Write a review set as CSV, and answer its first pairs."""

    def fill(review, answers, name="review.csv", reviewer=""):
        path = tmp_path / name
        review.write(path, reviewer=reviewer)
        sheet = pd.read_csv(path, dtype=str, keep_default_na=False)
        sheet["decision"] = [*answers, *[""] * (len(sheet) - len(answers))]
        sheet.to_csv(path, index=False)
        return path

    return fill

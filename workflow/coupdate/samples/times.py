"""Dates and session names, as keys that sort in time order."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache

YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.:](\d\d?)(?:[-/.:](\d\d?))?)?(?:[T _]+(\d\d?)(:.*))?")
YEAR_LAST = re.compile(r"(?<!\d)\d\d?[-/._]\d\d?[-/._]\d{4}(?!\d)")
MONTHS = "january february march april may june july august september october november december"
MONTH_NUMBERS = {
    spelling: number
    for number, month in enumerate(MONTHS.split(), start=1)
    for spelling in (month, month[:3], month[:4])
}
LEAST_UNIX_TIME, LATEST_UNIX_TIME = 1e8, 1e11
"""In seconds. A larger number counts thousandths of one, or smaller units still."""


@lru_cache(maxsize=10_000)
def instant(text: str) -> str:
    """A year-first date or a Unix time, as text in UTC. Raises ValueError for any other."""
    if re.fullmatch(r"[\d.]+(e\+?\d+)?", text) and text.count(".") < 2 and _is_unix_time(text):
        seconds = float(text)
        while seconds >= LATEST_UNIX_TIME:
            seconds /= 1000
        return (datetime(1970, 1, 1) + timedelta(seconds=seconds)).isoformat()
    text = re.sub(r"\s*(UTC|GMT)$", "Z" if ":" in text else "", text)
    if found := YEAR_FIRST.fullmatch(text):
        year, month, day, hour, rest = found.groups()
        text = f"{year}-{month or 1:0>2}-{day or 1:0>2}" + (f"T{hour:0>2}{rest}" if hour else "")
    elif re.fullmatch(r"\d{14}", text):
        text = f"{text[:8]}T{text[8:]}"
    moment = datetime.fromisoformat(re.sub(r" ([+-])", r"\1", text))
    return (moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment).isoformat()


def _is_unix_time(number: str) -> bool:
    is_compact_date = re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d[0-2]\d[0-5]\d[0-5]\d", number)
    return LEAST_UNIX_TIME <= float(number) < 1e20 and not is_compact_date


@lru_cache(maxsize=10_000)
def session_in_order(name: str) -> str:
    """'5 Mar 2024' as '2024 3 5', and '03-2024' as '2024 03'. Other names stay as they are."""
    words = re.findall(r"[^\W\d_]+|\d+", name.lower())
    months = [str(MONTH_NUMBERS[word]) for word in words if word in MONTH_NUMBERS]
    numbers = [word for word in words if word.isdigit()]
    years = [number for number in numbers if re.fullmatch(r"(19|20)\d\d", number)]
    if len(months) == 1 or (len(words) == len(numbers) == 2 and len(years) == 1):
        rest = [number for number in numbers if number not in years]
        if (
            not years
            and rest
            and re.search(rf"[a-z][-' ]?{rest[-1]}$", name.lower())
            and len(rest) > 1
        ):
            years = [rest.pop()]  # as in 05-Mar-24
        return " ".join([*years, *months, *rest])
    return name

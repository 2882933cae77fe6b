"""Each term of the method in one line, for the place where it is used."""

import re

from infocore.markup import Html, tag

_AGAINST_OBSERVED = "than the observations do, beyond its error. Noise in observations lowers their value."
# A key is a pattern that finds the term in a sentence.
MEANINGS = {
    "nats": "The unit of information. 0.69 nats halve the uncertainty; 0 tells nothing.",
    "transfer entropy": "What the source tells about the target, beyond what the target's own past tells.",
    "missing information|misses at least": "What the benchmark knows about the observations, and the run does not.",
    "benchmark": "A regression of the observations on the forcings, scored on steps that it was not trained on.",
    "rules?|change starts here|its own rule changed": "A rule is how a variable follows its inputs and its own past. "
    "A change starts where a rule changed; elsewhere it is only passed on.",
    "links?": "An ordered pair of variables: information flows from the source to the target.",
    "lag": "The time from the source to the target. At 0, the source acts within the same step.",
    "(?:95% )?interval": "Where the true value lies, with this confidence. It allows for the series' memory.",
    "(?:all and )?effective": "The number of independent samples that the steps are worth, given their memory.",
    "(?:no )?sure change": "A change is sure if it stands out from its error, allowing for the many links tested.",
    "(?:not )?significant|significance": "Significant links carry more than chance, allowing for the many tested.",
    "chance": "What an unrelated source with the same memory and seasons would seem to carry.",
    "unresolved|cannot resolve": "The data cannot settle it either way.",
    "overstate[sd]": f"The model carries more along the link {_AGAINST_OBSERVED}",
    "understate[sd]": f"The model carries less along the link {_AGAINST_OBSERVED}",
    "verdict|closer|further|overshot": "Whether a link came closer to its observed value, moved away, or went past it.",
    "(?:not )?robust": "A robust change keeps its sign under other bins, estimators, lags and block lengths.",
    "equally good runs|within spread": "Other parameters fit the unchanged model as well. A change no larger than "
    "the spread of their runs may owe nothing to the model's structure.",
    "forcing": "A variable that drives the model. No link leads into it.",
    "store": "A state, such as soil moisture, recorded at the end of each step.",
    "flux": "A flow or a rate during a step.",
    "no declared role": "Neither forcing, store nor flux was given. Set it in the Data tab.",
    "NSE": "Nash–Sutcliffe efficiency: 1 is perfect, and 0 is no better than the observed mean.",
    "KGE": "Kling–Gupta efficiency, from correlation, spread and mean: 1 is perfect.",
    "bias": "The run's mean less the observed mean.",
    "score": "How much knowing the run helps to predict the variable: a log ratio of losses, with no unit.",
    "regime": "Where a variable is low (its lower half), high, or extreme (its top tenth).",
    "in sample": "The benchmark, scored on the steps that it was trained on.",
    "out of sample": "The benchmark, scored on steps that it has not seen.",
}
# In a sentence these are more likely plain words, or part of a variable's name.
_ONLY_ALONE = {"store", "flux", "score", "verdict|closer|further|overshot"}
_KEYS = list(MEANINGS)
_ALONE = re.compile("|".join(f"({key})" for key in _KEYS), re.IGNORECASE)
_WITHIN = re.compile("|".join(rf"\b({'(?!)' if key in _ONLY_ALONE else key})\b" for key in _KEYS), re.IGNORECASE)


def meaning(word: str) -> str:
    """The line that explains `word`, or nothing if it is no term."""
    match = _ALONE.fullmatch(word)
    return _meaning(match) if match else ""


def term(words: str) -> Html:
    """A label that is a term or that holds some, with their explanations."""
    return _marked(words, line) if (line := meaning(words)) else explained(words)


def heading_term(words: str) -> Html:
    """A term at the head of a column, which the Tab key passes over on its way to the rows."""
    return tag("dfn", words, title=line) if (line := meaning(words)) else tag("span", words)


def explained(sentence: str, told: set[str] | None = None) -> Html:
    """`sentence` with each term explained at its first use. `told` gathers them over several sentences."""
    told, pieces, start = set() if told is None else told, [], 0
    for match in _WITHIN.finditer(sentence):
        if (line := _meaning(match)) not in told:
            told.add(line)
            pieces += [sentence[start : match.start()], _marked(match[0], line)]
            start = match.end()
    return tag("span", *pieces, sentence[start:], class_="words")


def _meaning(match: re.Match[str]) -> str:
    return MEANINGS[_KEYS[(match.lastindex or 0) - 1]]


def _marked(words: str, line: str) -> Html:
    return tag("dfn", words, title=line, tabindex=0)

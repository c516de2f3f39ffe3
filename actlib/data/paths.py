"""Actions, subjects and a given split, from the names of clips' files and folders."""

import re
from collections.abc import Sequence
from os.path import splitext

from actlib.errors import InputError, Option
from actlib.io.cells import word

#: What is known of a clip, under "action", "subject" and "split".
Facts = dict[str, str]

_SPLIT = r"(train|test|val|valid|validation|dev)(ing)?(set|data|split)?"
# The names that say what a level of folders stands for. Any other level could be the action.
_LEVELS = {
    "split": _SPLIT,
    "subject": r"(s|p|u|sub|subj|subject|person|participant|user|signer|actor|volunteer"
    r"|patient)\d+",
    "occasion": r"(t|take|trial|rep|repetition|run|clip|video|vid|seq|sequence|sample|recording"
    r"|session|day|v|view|cam|camera)\d+|depth|skeletons?|keypoints|labels|frames|20\d{6,}",
}
_ROLES = {role: role for role in ("action", "subject", "split")}
_ROLES |= {"label": "action", "class": "action", "person": "subject"}


def split_named(text: str) -> str | None:
    """Give "train", "validation" or "test" for the usual names of those parts."""
    if match := re.fullmatch(_SPLIT, word(text)):
        return match[1] if match[1] in ("train", "test") else "validation"
    return None


def by_pattern(names: Sequence[str], pattern: str) -> dict[str, Facts]:
    """Read the paths that fit a pattern such as "{subject}/{action}_{take}".

    A path that fits in two ways is an error.
    """
    greedy, lazy = _compile(pattern, ""), _compile(pattern, "?")
    found = {}
    for name in names:
        # A folder of frames has no suffix, though its name may hold a dot.
        if match := greedy.search(splitext(name)[0]) or greedy.search(name):
            found[name] = match.groupdict()
            if (other := lazy.search(match.string)) and other.groupdict() != found[name]:
                raise InputError(
                    Option("pattern", pattern),
                    f" can read {name} as {found[name]} or as {other.groupdict()}. Write out more "
                    "of the name, or mark a field of digits as in {take:d}.",
                )
    if names and not found:
        raise InputError(Option("pattern", pattern), f" fits no clip. One is named {names[0]}.")
    return found


def _compile(pattern: str, lazy: str) -> re.Pattern[str]:
    pieces = re.split(r"(\{\w*(?::d)?\}|\*\*?)", pattern.replace("\\", "/"))
    forms = {"**": ".*", "*": "[^/]*", "action": "[^/]+"}
    roles, parts = [], list(map(re.escape, pieces))
    for place in range(1, len(pieces), 2):
        field, _, digits = pieces[place].strip("{}").lower().partition(":")
        role = _ROLES.get(field, field)
        # Only the action may hold the marks that divide it from its neighbours, as sit_down does.
        beside = pieces[place - 1].split("/")[-1] + pieces[place + 1].split("/")[0]
        marks = re.escape(re.sub(r"[^\W_]", "", beside))
        parts[place] = r"(?<!\d)\d+(?!\d)" if digits else forms.get(role, f"[^/{marks}]+") + lazy
        if role in _ROLES:
            parts[place] = f"(?P<{role}>{parts[place]})"
            roles.append(role)
    stray_brace = re.search("[{}]", "".join(pieces[::2]))
    if len(set(roles)) < len(roles) or stray_brace or len(pieces) > 25:
        raise InputError(
            Option("pattern", pattern),
            " may hold {action}, {subject} and {split} once each, among at most 12 fields, as in "
            "'{subject}/{action}_{take}'.",
        )
    return re.compile(f"(?:^|/){''.join(parts)}$")


def by_folders(clips: dict[str, Facts]) -> dict[str, Facts]:
    """Add to what is known of each clip what the levels of its folders stand for.

    A level whose names all say what it is, as train, s01 and take2 do, is not the action. Where
    the action is not yet known, exactly one level must be left.
    """
    # A folder of frames at the top is the one clip of its action.
    paths = [name.split("/")[:-1] or [name] for name in clips]
    actions = tuple(facts.get("action") for facts in clips.values())
    example, known = next(iter(clips.items()))
    columns: dict[str, tuple[str, ...]] = {}
    open_levels = {}
    for level, folders in enumerate(zip(*paths, strict=False)):
        words = set(map(word, set(folders)))
        roles = [x for x, form in _LEVELS.items() if all(re.fullmatch(form, w) for w in words)]
        if not roles:
            open_levels[level] = folders
        elif folders != actions:
            # In p01/s1, the second may well be a session.
            if roles[0] == "subject" and "subject" in columns and "subject" not in known:
                raise InputError(
                    f"in {example}, the subject could be {columns['subject'][0]} or {folders[0]}. "
                    "Put {subject} in its place in a ",
                    Option("pattern"),
                    ".",
                )
            columns[roles[0]] = folders
    if None in actions:
        _require_one_reading(list(clips), list(map(len, paths)), list(open_levels))
        (columns["action"],) = open_levels.values()
    return {
        name: {role: column[row] for role, column in columns.items()} | facts
        for row, (name, facts) in enumerate(clips.items())
    }


def _require_one_reading(names: list[str], depths: list[int], levels: list[int]) -> None:
    """Raise InputError, with a pattern for each reading, unless one level can be the action."""
    shallow, deep = (names[depths.index(pick(depths))] for pick in (min, max))
    if shallow != deep:
        cause = f"the clips lie at uneven depths, as {shallow} and {deep} do"
        patterns = ["*/" * level + "{action}/**" for level in levels] + ["{action}/*"]
    elif len(levels) > 1:
        cause = f"in {deep}, the action could be " + " or ".join(deep.split("/")[n] for n in levels)
        patterns = ["*/" * level + "{action}" + "/*" * (depths[0] - level) for level in levels]
    elif not levels:
        cause = f"no folder of {deep} is named like an action"
        patterns = ["{action}/*", "{action}_{take}"]
    else:
        return
    options = [part for pattern in patterns for part in (" or ", Option("pattern", pattern))]
    raise InputError(
        f"{cause}. Give ",
        *options[1:],
        ", with {subject} in place of any * that stands for a person.",
    )

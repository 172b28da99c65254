"""`no_rw_check` lets synthesis return anything for a word that is read as it is written.

A simulator returns the old word, which would hide a design that relies on it.
"""

import re

INDEX = r"\[((?:[^][]|\[[^][]*\])*)\]"


def spoil_collisions(text):
    """The same source, where such a read of such a memory gives every bit wrong."""
    for declaration in re.findall(r"no_rw_check \*\)([^;]*);", text):
        for memory in re.findall(r"(\w+)\[", declaration):
            [(writes, place)] = re.findall(rf"\bif (\([^;]*\))\s+{memory}{INDEX} <=", text)
            collides = rf"{writes} && ({place}) == (\2)"
            word = rf"{memory}[\2]"
            text, reads = re.subn(
                rf"(<=[^;]*?)\b{memory}{INDEX}", rf"\1({collides} ? ~{word} : {word})", text
            )
            assert reads, f"no read of {memory} was found"
    return text

import random

import pytest

from fsmap.sitemap.lines import differing, without_shared_runs


def line(number, date=0):
    return f"<url><loc>/{number}</loc>{'x' * (number % 7 * 400 if number % 50 == 0 else 0)}{date:d}</url>\n".encode()


@pytest.mark.parametrize("seed", range(60))
def test_it_finds_just_the_lines_that_one_side_lacks(seed):
    dice = random.Random(seed)
    size, share = dice.choice([0, 1, 40, 3000]), dice.choice([0, 0.001, 0.02, 0.5, 1])
    old = [line(number) for number in range(size) if dice.random() >= share / 3]
    new = [line(number, dice.random() < share) for number in range(size) if dice.random() >= share / 3]
    if seed % 3 == 0:
        cut = dice.randint(0, len(new))
        new = new[cut:] + new[:cut]
    shared = set(old) & set(new)
    expected = tuple(b"".join(each for each in side if each not in shared) for side in (old, new))
    assert differing(b"".join(old), b"".join(new)) == expected


def test_a_few_edits_leave_little_to_sift():
    old = b"".join(line(number) for number in range(10_000))
    new = b"".join(line(number, number in (3, 4321, 9999)) for number in range(10_000))
    assert sum(map(len, without_shared_runs(old, new))) < len(old) / 20

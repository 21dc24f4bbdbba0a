from hypothesis import given, strategies

from fsmap.sitemap.lines import differing, without_shared_runs


def line(number, date=0):
    return f"<url><loc>/{number}</loc>{'x' * (number % 7 * 400 if number % 50 == 0 else 0)}{date:d}</url>\n".encode()


positions = strategies.sets(strategies.integers(0, 3000))


@given(strategies.sampled_from([0, 1, 40, 3000]), positions, positions, positions, strategies.integers(0, 3000))
def test_it_finds_just_the_lines_that_one_side_lacks(size, added, removed, redated, cut):
    old = [line(number) for number in range(size) if number not in added]
    new = [line(number, number in redated) for number in range(size) if number not in removed]
    new = new[cut:] + new[:cut]
    shared = set(old) & set(new)
    expected = tuple(b"".join(each for each in side if each not in shared) for side in (old, new))
    assert differing(b"".join(old), b"".join(new)) == expected


def test_a_few_edits_leave_little_to_sift():
    old = b"".join(line(number) for number in range(10_000))
    new = b"".join(line(number, number in (3, 4321, 9999)) for number in range(10_000))
    assert sum(map(len, without_shared_runs(old, new))) < len(old) / 20

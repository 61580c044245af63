"""How a check states what must hold. It goes on after a claim fails, so that one run shows them all."""

_FAILED = "FAILED "
_failures: list[str] = []


def expect(claim: str, found: object, wanted: object = True) -> None:
    if found == wanted:
        relay(f"ok  {claim}")
    else:
        relay(f"{_FAILED}{claim}\n  found:  {found!r}\n  wanted: {wanted!r}")


def relay(claims: str) -> None:
    """Shows and counts claims, whether they were made here or on the computer under trial."""
    for line in claims.splitlines():
        print(line, flush=True)
        if line.startswith(_FAILED):
            _failures.append(line)


def conclude() -> None:
    if _failures:
        raise SystemExit("\n".join(["The check failed:", *_failures]))
    print("The check passed.")

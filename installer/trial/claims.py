"""How the check states what must hold."""


def expect(claim: str, found: object, wanted: object = True) -> None:
    if found != wanted:
        raise SystemExit(f"FAILED {claim}\n  found:  {found!r}\n  wanted: {wanted!r}")
    print(f"ok  {claim}", flush=True)

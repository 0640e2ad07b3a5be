"""Saying what a file is, by its first bytes, when it is not what it should be."""

_FOREIGN = {
    b"version https://git-lfs": "it is a Git LFS pointer; fetch the real file with `git lfs pull`",
    **dict.fromkeys(
        [b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"],
        "it is a pickle, such as a .pdparams checkpoint, and not part of an inference model; "
        "export one with paddle.jit.save or static.save_inference_model",
    ),
    b"PK\x03\x04": "it is a zip archive; if it holds a model, its name must end in .zip",
    b"\x1f\x8b": "it is a gzip archive; if it holds a model, its name must end in .tar.gz",
    **dict.fromkeys([b"BZh91AY", b"\xfd7zXZ"], "it is packed with bzip2 or xz; unpack it first"),
}
_WEIGHTS_START = bytes(4)


def foreign(start: bytes) -> str | None:
    """Why a file that starts so is no part of a model."""
    if not start:
        return "it is empty"
    return next((cause for sign, cause in _FOREIGN.items() if start.startswith(sign)), None)


def require_graph(start: bytes, ir: str) -> None:
    if cause := foreign(start):
        raise ValueError(cause)
    if start[257:263] in (b"ustar\0", b"ustar ") and b"\0" in start[124:156]:
        raise ValueError("it is a tar archive; if it holds a model, its name must end in .tar")
    if start.startswith(_WEIGHTS_START):
        raise ValueError(
            "it holds parameters, not a graph; name the graph, or else two files have been swapped"
        )
    if start.startswith(b"{") and ir != "PIR":
        raise ValueError("it holds JSON; if that is a PIR program, its name must end in .json")


def require_weights(start: bytes) -> None:
    if cause := foreign(start):
        raise ValueError(cause)
    if start.startswith((b"{", b"\n")):
        raise ValueError("it holds a graph, not parameters; have two files been swapped?")

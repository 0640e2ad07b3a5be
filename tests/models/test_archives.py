"""Models as zoos ship them, and under the names that other systems give them."""

import gzip
import io
import json
import pickle
import random
import stat
import tarfile
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from saved import NEW, OLD, assert_as_in_paddle, command, outputs_of, refusal, report, save

from minigraph import static
from minigraph.core.files import BadFile
from minigraph.formats import limits, weights
from minigraph.formats.loading import SavedModel
from tools.models.small_net import FEED

KINDS = ["zoo.tar", "zoo.tar.gz", "zoo.tgz", "ZOO.ZIP"]
APPLE = b"\0\5\26\7"


def model(prefix, graph=OLD):
    return {
        f"{prefix}.pdiparams": graph.with_suffix(".pdiparams").read_bytes(),
        f"{prefix}{graph.suffix}": graph.read_bytes(),
    }


def pack(name, members):
    """A member that is a str is a symbolic link to that."""
    if name.lower().endswith(".zip"):
        with zipfile.ZipFile(name, "w") as archive:
            for member, content in members.items():
                info = zipfile.ZipInfo(member)
                info.external_attr = stat.S_IFLNK << 16 if isinstance(content, str) else 0
                archive.writestr(info, content, zipfile.ZIP_DEFLATED)
        return Path(name)
    with tarfile.open(name, "w:gz" if name.endswith("gz") else "w") as archive:
        for member, content in members.items():
            info = tarfile.TarInfo(member)
            if isinstance(content, str):
                info.type, info.linkname, content = tarfile.SYMTYPE, content, b""
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return Path(name)


@pytest.mark.parametrize("graph", [OLD, NEW])
@pytest.mark.parametrize("name", KINDS)
def test_an_archive_from_a_mac_is_read_in_place(name, graph):
    litter = {"ocr/v4/._net.pdmodel": APPLE, "__MACOSX/ocr/net.pdmodel": APPLE}
    pack(name, litter | model("./ocr/v4/net", graph) | {"ocr/config.json": b"{}"})
    before = set(Path().rglob("*"))
    program, _, fetches = static.load_inference_model(name, executor := static.Executor())
    assert_as_in_paddle(executor.run(program, FEED, fetches))
    assert report("inspect", name)["has_weights"] and set(Path().rglob("*")) == before


def test_every_command_takes_one_and_none_replaces_it():
    before = pack("zoo.tgz", model("ocr/net")).read_bytes()
    assert_as_in_paddle(outputs_of("zoo.tgz").values())
    for verb, output in [("convert", "c.json"), ("optimize", "o.json")]:
        assert report(verb, "zoo.tgz -o", output)["verified"]
    pack("flat.zip", {"m.json": save("m.json", lambda x: -x, x=([2], "float32")).read_bytes()})
    assert report("convert flat.zip -o c.onnx")["verified"]
    assert report("diff zoo.tgz old")["same"]
    assert "it is also an input" in refusal("run zoo.tgz --out zoo.tgz --force")
    assert "it is also an input" in refusal("dashboard --models zoo.tgz --json zoo.tgz")
    assert "cannot write it" in refusal("convert zoo.tgz -o zoo.tgz/out.json --force")
    assert Path("zoo.tgz").read_bytes() == before


def test_a_tar_that_is_compressed_all_the_same():
    pack("zoo.tgz", model("net")).rename("zoo.tar")
    assert_as_in_paddle(outputs_of("zoo.tar").values())


@pytest.mark.parametrize("name", KINDS)
def test_one_of_several_models_is_named_as_in_a_folder(name):
    pack(name, model("det/net") | model("rec/net", NEW))
    assert f"{name}/det/net.pdmodel or {name}/rec/net.json; name" in refusal("inspect", name)
    for inner in ("rec", "rec/net", "rec/net.json"):
        assert report("inspect", f"{name}/{inner}")["path"] == f"{name}/rec/net.json"
    assert "the archive has no such" in refusal("inspect", f"{name}/cls")
    program, _, fetches = static.load_inference_model(
        name, executor := static.Executor(), model_filename="det/net.pdmodel", params_filename="net"
    )
    assert_as_in_paddle(executor.run(program, FEED, fetches))


def test_a_file_for_each_parameter():
    arrays = SavedModel.at(OLD).load().weights
    members = {f"m/{name}": weights.encode({name: array}) for name, array in arrays.items()}
    pack("zoo.tgz", members | {"m/__model__": OLD.read_bytes()})
    assert_as_in_paddle(outputs_of("zoo.tgz").values())


def test_the_dashboard_finds_the_models_in_archives():
    Path("zoo").mkdir()
    pack("zoo/two.tgz", model("det/net") | model("rec/net", NEW))
    pack("zoo/one.zip", model("net"))
    pack("zoo/pictures.tar", {"cat.jpg": b"cat"})
    for paths, count in [("zoo", 3), ("zoo/two.tgz", 2), ("zoo/two.tgz/det zoo/one.zip", 2)]:
        assert f"{count} of {count} model(s)" in command("dashboard --models", paths).stdout
    Path("zoo/cut.zip").write_bytes(Path("zoo/one.zip").read_bytes()[:99])
    result = command("dashboard --models zoo")
    assert "3 of 3" in result.stdout and "cut.zip: it is truncated" in result.stderr


@pytest.mark.parametrize("name", ["zoo.tar", "zoo.zip"])
def test_links_and_names_stay_inside_the_archive(name):
    content, graph = Path("old/net.pdiparams").read_bytes(), {"m/net.pdmodel": OLD.read_bytes()}
    pack(name, graph | {"m/net.pdiparams": "../blobs/1", "blobs/1": content})
    assert_as_in_paddle(outputs_of(name).values())
    outside = Path("old/net.pdiparams").absolute()
    for target in (str(outside), "../../old/net.pdiparams", "net.pdiparams"):
        pack(name, graph | {"m/net.pdiparams": target})
        assert "a link that leads to no file in the archive" in refusal("run", name)
    pack(name, model("../net"))
    assert "names with '..' are passed over" in refusal("run", name)


def test_a_hard_link_in_a_tar():
    Path("old/blob").hardlink_to("old/net.pdiparams")
    with tarfile.open("zoo.tar", "w") as archive:
        archive.add("old")
        assert archive.getmember("old/net.pdiparams").islnk()
    assert_as_in_paddle(outputs_of("zoo.tar").values())


@pytest.mark.parametrize("name", ["zoo.tgz", "zoo.zip"])
def test_the_limits_hold_before_anything_is_unpacked(name, monkeypatch):
    pack(name, {"net.pdmodel": bytes(2**25)})
    tracemalloc.start()
    monkeypatch.setattr(limits, "GRAPH_BYTES", 2**20)
    errors = [refusal("inspect", name)]
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2**23)
    errors.append(refusal("inspect", name))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "33,554,432 bytes, and the limit is 1,048,576" in errors[0]
    assert "once unpacked, and the limit is 8,388,608" in errors[1] and peak < 2**23


def test_a_tar_s_header_may_not_be_huge():
    info = tarfile.TarInfo("name")
    info.type, info.size = tarfile.GNUTYPE_LONGNAME, 2**32
    Path("zoo.tgz").write_bytes(gzip.compress(info.tobuf(tarfile.GNU_FORMAT)))
    assert "bytes of headers, and the limit is 67,108,864" in refusal("inspect zoo.tgz")


def test_what_is_wrong_with_an_archive_is_named():
    whole = pack("zoo.tgz", model("net")).read_bytes()
    for content, cause in [
        (b"", "it is empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b"<html>404</html>", "no tar or zip archive"),
        (whole[: len(whole) // 2], "truncated"),
        (whole[:-8] + bytes(8), "CRC check failed"),
    ]:
        Path("zoo.tgz").write_bytes(content)
        assert cause in refusal("inspect zoo.tgz")
    assert "it is a pickle" in refusal("inspect", pack("z.tar", {"a/b.pdparams": pickle.dumps(1)}))
    assert "must end in .tar" in refusal("inspect", pack("z.tar", model("net")).rename("download"))
    with zipfile.ZipFile("zoo.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.write(OLD)
    assert "another method than deflate" in refusal("inspect zoo.zip")


@pytest.mark.parametrize("name", ["zoo.tgz", "zoo.zip"])
def test_a_damaged_archive_gives_the_right_weights_or_a_refusal(name):
    rng, path, refused = random.Random(0), pack(name, model("net")), 0
    whole, expected = path.read_bytes(), Path("old/net.pdiparams").read_bytes()
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[rng.choice([rng.randrange(len(whole)), rng.randrange(-150, 60)])] ^= (
            1 << rng.randrange(8)
        )
        path.write_bytes(damaged)
        try:
            assert weights.encode(SavedModel.at(path).load().weights) == expected
        except BadFile:
            refused += 1
    assert 0 < refused < 300


@pytest.mark.parametrize("graph", [OLD, NEW])
@pytest.mark.parametrize("suffix", [".PDIPARAMS", ".pdiparams"])
def test_names_in_upper_case(graph, suffix):
    graph.with_suffix(".pdiparams").rename(graph.with_name(f"MODEL{suffix}"))
    upper = graph.rename(graph.with_name(f"MODEL{graph.suffix.upper()}"))
    for name in (upper, upper.with_suffix(""), upper.parent):
        assert_as_in_paddle(outputs_of(name).values())
    report("convert", upper, "-o OUT.JSON")
    assert json.loads(Path("OUT.JSON").read_text())["base_code"]["magic"] == "pir"
    save("other.json", lambda x: static.nn.fc(x, 1), x=([1, 2], "float32"))
    sibling = upper.with_suffix(".pdmodel" if graph is NEW else ".json")
    assert f"holds the weights of {upper.name}" in refusal("convert other --force -o", sibling)


def test_an_npy_feeds_a_model_with_one_input():
    save("m.json", lambda x: x * 2, x=([-1, 2], "float32"))
    np.save("x.npy", np.asfortranarray(np.array([[1, 2], [3, 4]], ">f4")))
    report("run m --feed x.npy --out out.npz")
    with np.load("out.npz") as arrays:
        assert [array.tolist() for array in arrays.values()] == [[[2, 4], [6, 8]]]
    assert "the model has 2 inputs" in refusal("run old --feed x.npy")
    Path("x.npy").write_bytes(Path("x.npy").read_bytes()[:-1])
    assert "x.npy: it is damaged" in refusal("run m --feed x.npy")
    np.save("x.npy", np.array([print], object))
    assert "more than arrays of numbers" in refusal("run m --feed x.npy")

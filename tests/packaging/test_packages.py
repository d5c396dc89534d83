import configparser
import gzip
import hashlib
import io
import json
import re
import shutil
import subprocess
import tarfile
import urllib.request
import zipfile
from pathlib import Path

import pytest

from tests.rdkafka import MockCluster

GRAPHICS = re.compile("SDL|GL|X11|wayland", re.IGNORECASE)
SHIPPED_CODE = {
    "utfcpp",
    "json",
    "expected",
    "fmt",
    "xxhash",
    "pugixml",
    "yaml",
    "zlib",
    "snappy",
    "lz4",
    "zstd",
    "imgui",
    "sdl2",
    "emscripten",
    "musl",
    "libcxx",
}
SHIPPED_FONTS = {"inter", "jetbrains-mono", "wqy-microhei"}


@pytest.fixture(params=["tarball_prefix", *(["deb_prefix"] if shutil.which("dpkg-deb") else [])])
def prefix(request):
    return request.getfixturevalue(request.param)


def test_a_dump_routes_as_its_producer_placed_it(prefix, as_user, repo):
    dump = (repo / "tests/data/dumps/orders.kcat.jsonl").read_text()
    command = [prefix / "bin/keyroute", "route", prefix / "share/keyroute/examples/shop.json", "--messages", "-"]
    routes = subprocess.check_output([*command, "--json"], input=dump, **as_user)
    recorded = [json.loads(line)["partition"] for line in dump.splitlines()]
    assert len(recorded) == 5000
    assert [json.loads(line)["partition"] for line in routes.splitlines()] == recorded


def test_serve_finds_the_playground_that_came_with_it(prefix, as_user):
    with subprocess.Popen(
        [prefix / "bin/keyroute", "serve", "--port", "0"], stdout=subprocess.PIPE, **as_user
    ) as serve:
        try:
            address = re.search(r"http://\S+", serve.stdout.readline())[0]
            with urllib.request.urlopen(address, timeout=30) as response:
                assert response.read() == (prefix / "share/keyroute/web/index.html").read_bytes()
        finally:
            serve.terminate()


def test_export_names_the_filter_that_came_with_it(prefix, as_user):
    command = [prefix / "bin/keyroute", "export", "envoy", prefix / "share/keyroute/examples/shop.json"]
    assert str(prefix / "share/keyroute/keyroute-filter.wasm") in subprocess.check_output(command, **as_user)


def test_a_cluster_is_read_with_the_librdkafka_that_came_with_it(prefix, as_user):
    with MockCluster(brokers=1) as cluster:
        cluster.create("orders", 1)
        command = [prefix / "bin/keyroute", "import", "-b", cluster.address]
        traced = as_user | {"env": {"LD_DEBUG": "files"}}
        done = subprocess.run(command, capture_output=True, check=True, **traced)
    assert "orders" in done.stdout
    assert "../lib/keyroute/librdkafka.so.1" in done.stderr


def test_the_core_defines_none_of_its_codecs_symbols(prefix):
    (library,) = prefix.rglob("libkeyroute-core.a")
    symbols = subprocess.check_output(["nm", "--extern-only", "--defined-only", library], text=True)
    assert " keyroute_ZSTD_decompressDCtx\n" in symbols
    assert re.findall(r" ((?:yaml_|LZ4|ZSTD|HUF|FSE|ERR_|XXH|_ZNK?6snappy)\w*)", symbols) == []


def test_the_command_loads_no_graphics_library(prefix):
    def libraries(program):
        listing = subprocess.check_output(["ldd", prefix / "bin" / program], text=True)
        return [line.split()[0] for line in listing.splitlines()]

    assert not any(map(GRAPHICS.search, libraries("keyroute")))
    assert any(map(GRAPHICS.search, libraries("keyroute-explorer")))


def test_the_desktop_entry_leads_to_the_explorer_and_its_icon(prefix):
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(prefix / "share/applications/keyroute-explorer.desktop")
    assert (prefix / "bin" / entry["Desktop Entry"]["Exec"].split()[0]).stat().st_mode & 0o001
    assert (prefix / f"share/icons/hicolor/scalable/apps/{entry['Desktop Entry']['Icon']}.svg").is_file()


def test_the_schema_examples_and_licences_are_there(prefix, repo):
    for folder in ("schema", "examples"):
        for source in (repo / folder).rglob("*.json"):
            assert (prefix / "share/keyroute" / source.relative_to(repo)).read_bytes() == source.read_bytes()
    for folder in ("fonts", "web"):
        assert (prefix / "share/keyroute" / folder / "wqy-microhei.ttc").is_file()
    licences = {path.stem for path in (prefix / "share/doc/keyroute/licenses").iterdir()}
    assert licences == SHIPPED_CODE | SHIPPED_FONTS | {"cli11", "httplib", "mimalloc", "rdkafka", "utf8proc"}


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        (["pa"], ["partition"]),
        (["id", ""], ["pack", "unpack"]),
        (["route", "shop.json", "--mar"], ["--marker"]),
        (["partition", "-n", "12", "-p", "iggy-l"], ["iggy-legacy"]),
        (["partition", "--key-format", "he"], ["hex"]),
        (["route", "--messages", ""], []),
        (["comp"], []),
    ],
)
def test_bash_completes(tarball_prefix, as_user, typed, offered):
    script = """
        source "$0/share/bash-completion/completions/keyroute"
        COMP_WORDS=(keyroute "$@") COMP_CWORD=$#
        _keyroute "$0/bin/keyroute"
        echo "${COMPREPLY[@]}"
    """
    assert subprocess.check_output(["bash", "-c", script, tarball_prefix, *typed], **as_user).split() == offered


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="only a system with dpkg makes the Debian package")
def test_the_debian_package_only_recommends_graphics(package):
    def field(name):
        return subprocess.check_output(["dpkg-deb", "--field", package("*.deb"), name], text=True)

    assert "libc6" in field("Depends")
    assert not GRAPHICS.search(field("Depends"))
    assert "libsdl2" in field("Recommends")
    assert "rdkafka" not in field("Depends") + field("Recommends")


def test_the_site_is_the_playground_with_its_licences(package, web_path):
    with zipfile.ZipFile(package("keyroute-web-*.zip")) as site:
        assert "index.html" in site.namelist()
        for path in filter(Path.is_file, web_path.rglob("*")):
            assert site.read(str(path.relative_to(web_path))) == path.read_bytes()
        assert {f"licenses/{name}.txt" for name in SHIPPED_CODE | SHIPPED_FONTS} <= set(site.namelist())


@pytest.mark.parametrize("fixture", ["filter_path", "kafka_filter_path"])
def test_the_image_is_one_compat_layer_that_holds_the_filter(package, request, fixture):
    filter_path = request.getfixturevalue(fixture)
    layout = package(f"{filter_path.stem}-*-oci")

    def blob(descriptor):
        content = (layout / "blobs" / descriptor["digest"].replace(":", "/")).read_bytes()
        assert descriptor["digest"] == f"sha256:{hashlib.sha256(content).hexdigest()}"
        assert descriptor["size"] == len(content)
        return content

    assert json.loads((layout / "oci-layout").read_text()) == {"imageLayoutVersion": "1.0.0"}
    [entry] = json.loads((layout / "index.json").read_text())["manifests"]
    manifest = json.loads(blob(entry))
    assert manifest["annotations"]["module.wasm.image/variant"] == "compat"
    [layer] = manifest["layers"]
    assert layer["mediaType"] == "application/vnd.oci.image.layer.v1.tar+gzip"
    archive = gzip.decompress(blob(layer))
    diff_ids = json.loads(blob(manifest["config"]))["rootfs"]["diff_ids"]
    assert diff_ids == [f"sha256:{hashlib.sha256(archive).hexdigest()}"]
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        assert files.getnames() == ["plugin.wasm"]
        assert files.extractfile("plugin.wasm").read() == filter_path.read_bytes()


def test_the_command_s_image_needs_nothing_from_outside(package, repo, tmp_path):
    blobs = package("keyroute-[0-9]*-oci") / "blobs/sha256"
    layer = max(blobs.iterdir(), key=lambda blob: blob.stat().st_size)
    subprocess.run(["tar", "-xzf", layer, "-C", tmp_path], check=True)
    (loader,) = tmp_path.rglob("ld-linux*")
    inside = [loader, "--library-path", ":".join({str(path.parent) for path in tmp_path.rglob("lib*.so*")})]
    for program in ("usr/bin/keyroute", "usr/lib/keyroute/librdkafka.so.1", "bin/sh"):
        listed = subprocess.check_output([*inside, "--list", tmp_path / program], text=True)
        assert all(str(tmp_path) in line for line in listed.splitlines() if "=>" in line), listed
    audit = [tmp_path / "usr/bin/keyroute", "audit", repo / "tests/data/broker-data"]
    assert subprocess.check_output([*inside, *audit], text=True).startswith("9 topics")


def test_the_checksums_match(package):
    sums = package("SHA256SUMS")
    checked = subprocess.check_output(["sha256sum", "--check", sums.name], cwd=sums.parent, text=True)
    assert f"{package('*.tar.gz').name}: OK" in checked


def test_the_installed_manuals_links_lead_to_installed_files(prefix):
    pages = list((prefix / "share/doc/keyroute/docs").glob("*.md"))
    targets = [page.parent / link for page in pages for link in re.findall(r"]\(([^):#]+)[)#]", page.read_text())]
    assert any("examples" in target.parts for target in targets)
    assert [target for target in targets if not target.exists()] == []

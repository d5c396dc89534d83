"""Java programs and libraries from Maven, for the conformance suites."""

import hashlib
import os
import subprocess
import tempfile
from pathlib import Path

CACHE = Path(
    os.environ.get("KEYROUTE_CACHE") or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "keyroute"
)
DEPENDENCY_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"
# These programs run for seconds, so starting quickly matters more than peak speed.
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xshare:auto", "-Xmx512m"]


def check_output(command, **options):
    """Standard output as bytes. A failure shows everything that the program printed."""
    done = subprocess.run(list(map(str, command)), capture_output=True, check=False, **{"timeout": 900, **options})
    printed = (done.stdout + done.stderr).decode(errors="replace")
    assert done.returncode == 0, f"{command[0]} exited with {done.returncode}:\n{printed[-4000:]}"
    return done.stdout


def resolve(coordinates, without):
    artifact = "<groupId>{}</groupId><artifactId>{}</artifactId>"
    exclusions = "".join(f"<exclusion>{artifact.format(*name.split(':'))}</exclusion>" for name in without)
    dependency = f"<dependency>{artifact}<version>{{}}</version><exclusions>{exclusions}</exclusions></dependency>"
    dependencies = "".join(dependency.format(*coordinate.split(":")) for coordinate in coordinates)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "pom.xml").write_text(
            "<project><modelVersion>4.0.0</modelVersion><groupId>keyroute</groupId><artifactId>conformance</artifactId>"
            f"<version>0</version><dependencies>{dependencies}</dependencies></project>"
        )
        goal = f"{DEPENDENCY_PLUGIN}:build-classpath"
        check_output(["mvn", "--batch-mode", "--quiet", goal, "-Dmdep.outputFile=classpath"], cwd=folder)
        return (folder / "classpath").read_text()


def maven_classpath(lock, *coordinates, without=()):
    """The class path of these `group:artifact:version` coordinates and all that they need, except `without`.

    Every jar must match the checksums in the file `lock`. To change a version, delete that file: a run writes it anew.
    """
    cached = CACHE / "classpaths" / hashlib.sha256(" ".join(coordinates).encode()).hexdigest()[:16]
    if not cached.exists() or not all(map(os.path.exists, cached.read_text().split(os.pathsep))):
        cached.parent.mkdir(parents=True, exist_ok=True)
        cached.write_text(resolve(coordinates, without))
    classpath = cached.read_text()

    jars = sorted(map(Path, classpath.split(os.pathsep)), key=lambda jar: jar.name)
    checksums = "".join(f"{hashlib.sha256(jar.read_bytes()).hexdigest()}  {jar.name}\n" for jar in jars)
    if not lock.exists():
        lock.write_text(checksums)
    differing = set(checksums.splitlines()) ^ set(lock.read_text().splitlines())
    assert not differing, f"the jars differ from {lock}: {sorted(differing)}"
    return classpath


def java(classpath, main, *arguments):
    """The command that runs `main`: a class name, or the path of a source file."""
    return ["java", *QUICK_START, "-cp", classpath, str(main), *map(str, arguments)]

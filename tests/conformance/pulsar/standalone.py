"""A real standalone Pulsar broker on loopback."""

import contextlib
import http.client
import json
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from tests.conformance.broker import free_addresses
from tests.conformance.jvm import QUICK_START, maven_classpath

HERE = Path(__file__).parent
# The broker's pace, quickened, and a bucket limit that ten consumers reach. keyroute's files get the same.
PACE = {
    "scalableTopicAutoScaleIntervalSeconds": 2,
    "scalableTopicLoadReportIntervalSeconds": 1,
    "scalableTopicEntryBucketMaxPerSegment": 8,
}
CREDENTIAL = "a-password-of-the-broker"
SETTINGS = {
    "clusterName": "standalone",
    "bindAddress": "127.0.0.1",
    "allowLoopback": "true",
    "listeningInterface": "lo",
    "managedLedgerDefaultEnsembleSize": 1,
    "managedLedgerDefaultWriteQuorum": 1,
    "managedLedgerDefaultAckQuorum": 1,
    "journalSyncData": "false",
    "diskUsageThreshold": 0.999,
    "diskUsageWarnThreshold": 0.999,
    "statsUpdateFrequencyInSecs": 3,
    "statsUpdateInitialDelayInSecs": 3,
    # Sealed segments stay, since they are the record of what the broker did.
    "defaultRetentionTimeInMinutes": -1,
    "defaultRetentionSizeInMB": -1,
    "tlsKeyStorePassword": CREDENTIAL,
    **PACE,
}
OPENED = ("java.io", "java.lang", "java.nio", "java.util.zip", "jdk.internal.misc", "sun.net", "sun.nio.ch")
JVM = ["java", *QUICK_START, "-Xmx900m", *(f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in OPENED)]


def broker_classpath():
    return maven_classpath(
        HERE / "broker.lock",
        "org.apache.pulsar:pulsar-broker:5.0.1",
        "com.fasterxml.jackson.core:jackson-annotations:2.21",  # Maven would take one that is too old.
        without=["org.apache.distributedlog:distributedlog-core"],
    )


def request(address, method, path, body=None, headers=None):
    """The status, and the body as JSON where it is that."""
    with contextlib.closing(http.client.HTTPConnection(address, timeout=120)) as connection:
        sent = {"Content-Type": "application/json", "Accept": "application/json", **(headers or {})}
        connection.request(method, path, None if body is None else json.dumps(body), sent)
        response = connection.getresponse()
        text = response.read().decode()
    return response.status, json.loads(text) if text.startswith(("{", "[")) else text


@dataclass
class Pulsar:
    admin_address: str
    service_address: str

    def call(self, method, path, body=None):
        """A request below /admin/v2 that must succeed."""
        status, answer = request(self.admin_address, method, "/admin/v2/" + path, body)
        assert status in (200, 204), f"{method} {path}: {status} {answer}"
        return answer

    def create_tenant(self, tenant, *namespaces):
        self.call("PUT", f"tenants/{tenant}", {"allowedClusters": ["standalone"]})
        for name in namespaces:
            self.call("PUT", f"namespaces/{tenant}/{name}", {"replication_clusters": ["standalone"]})


def wait_until_ready(process, address, log):
    """The default namespace is the last thing that the starter makes."""
    deadline = time.monotonic() + 400
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            if request(address, "GET", "/admin/v2/namespaces/public/default")[0] == 200:
                return
        time.sleep(1)
    raise AssertionError(f"the broker did not start:\n{log.read_text()[-4000:]}")


@contextlib.contextmanager
def running_pulsar(folder):
    pulsar = Pulsar(*free_addresses(2))
    ports = {
        "webServicePort": pulsar.admin_address.partition(":")[2],
        "brokerServicePort": pulsar.service_address.partition(":")[2],
    }
    settings, log = folder / "standalone.conf", folder / "broker.log"
    settings.write_text("".join(f"{name}={value}\n" for name, value in (SETTINGS | ports).items()))
    command = [*JVM, "-cp", broker_classpath(), "org.apache.pulsar.PulsarStandaloneStarter", "--config", str(settings)]
    command += ["--no-functions-worker", "--no-stream-storage", "--advertised-address", "127.0.0.1"]
    with log.open("wb") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
    try:
        wait_until_ready(process, pulsar.admin_address, log)
        yield pulsar
    finally:
        process.kill()  # Its data is thrown away, so an orderly shutdown would only cost time.
        process.wait()

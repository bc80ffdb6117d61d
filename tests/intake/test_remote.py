"""Against SeaweedFS, a real S3 server, on loopback."""

import json
import subprocess

import pytest

from tests.processes import CORPUS, free_port, listening, started, wait_until
from tests.prose import english
from tests.workshop import Workshop

SECRET = "invented-secret-for-this-test"


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    import s3fs

    credentials = [{"accessKey": "reader", "secretKey": SECRET}]
    identity = {"name": "test", "credentials": credentials, "actions": ["Admin", "Read", "Write", "List"]}
    (tmp_path / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = {
        f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
    }
    options = {"dir": tmp_path, "ip": "127.0.0.1", "ip.bind": "127.0.0.1", "master.telemetry": "false", "s3": "true"}
    options |= {"s3.config": tmp_path / "s3.json", "s3.port.iceberg": 0, "master.volumeSizeLimitMB": 64} | ports
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
        "AWS_ACCESS_KEY_ID": "reader",
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_EC2_METADATA_DISABLED": "true",
    }.items():
        monkeypatch.setenv(name, value)
    with started("weed", "server", *(f"-{name}={value}" for name, value in options.items()), cwd=tmp_path):
        wait_until(lambda: listening(ports["s3.port"]))
        system = s3fs.S3FileSystem(skip_instance_cache=True)
        system.mkdir("texts")
        yield system


@pytest.mark.slow
def test_a_bucket_of_over_a_thousand_objects_builds_like_a_folder(shop, bucket, tmp_path, monkeypatch):
    files = {f"2026-03-0{1 + n % 2}/{n}.txt": english(n).encode() for n in range(1100)}
    files["2026-03-03/all.jsonl"] = json.dumps({"text": english("all")}).encode()
    bucket.pipe({f"texts/news/{name}": content for name, content in files.items()}, batch_size=8)
    local = Workshop(tmp_path / "local")
    for name, content in files.items():
        local.write(f"news/{name}", content)
    local.set("sources.news", {"path": "news", "license": "own"})
    local.build()

    shop.set("sources.news", {"path": "s3://texts/news", "license": "own"})
    said = shop.run("build").output
    assert shop.train == local.train and shop.sql("SELECT count(*) FROM documents") == [(1101,)]
    assert shop.build() == {}
    bucket.pipe("texts/news/2026-03-03/all.jsonl", json.dumps({"text": english("new")}).encode())
    assert shop.build()["extracted"] == ["news|2026-03-03"]
    for path in ("s3://texts/news/*/all.jsonl", "s3://texts/news/2026-03-03/all.jsonl", "s3://texts/news/*-03"):
        shop.set("sources.news.path", path)
        shop.build()
        assert shop.sql("SELECT date FROM documents") == [("2026-03-03",)]
    stored = [path.read_bytes() for path in shop.root.rglob("*") if path.is_file()]
    assert not any(SECRET.encode() in content for content in [said.encode(), *stored])

    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    refused = subprocess.run([*CORPUS, "-C", shop.root, "build"], capture_output=True, text=True)
    assert "cannot be read" in refused.stderr and "Traceback" not in refused.stderr


def test_credentials_in_a_url_are_refused_without_being_shown(shop):
    shop.set("sources.news", {"path": f"s3://reader:{SECRET}@texts/news", "license": "own"})
    refusal = shop.refusal("plan")
    assert "environment" in refusal and SECRET not in refusal

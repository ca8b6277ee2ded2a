import sys
from pathlib import Path

import pytest

from tests.servers import free_port, serving

TOOLS = Path(sys.executable).parent


@pytest.fixture(scope="session", autouse=True)
def emulators(tmp_path_factory):
    """Cloud Storage and S3, each with a bucket called `fleet`."""
    import boto3

    logs, gcs, s3 = tmp_path_factory.mktemp("emulators"), free_port(), free_port()
    gcs_command = [TOOLS / "gcp-storage-emulator", "start", "--host", "127.0.0.1", "--port", gcs, "--in-memory"]
    with (
        serving([*gcs_command, "--default-bucket", "fleet"], gcs, logs / "gcs.log", cwd=logs),
        serving([TOOLS / "moto_server", "-H", "127.0.0.1", "-p", s3], s3, logs / "s3.log"),
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("STORAGE_EMULATOR_HOST", f"http://127.0.0.1:{gcs}")
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{s3}")
        for name, value in {
            "ACCESS_KEY_ID": "test",
            "SECRET_ACCESS_KEY": "test",
            "DEFAULT_REGION": "us-east-1",
        }.items():
            patch.setenv(f"AWS_{name}", value)
        boto3.client("s3").create_bucket(Bucket="fleet")
        yield

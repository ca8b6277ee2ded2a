"""What a pipeline's runner and options mean for our steps."""

from __future__ import annotations

from typing import Any, NamedTuple

from apache_beam.options.pipeline_options import PipelineOptions

from pipelines.storage import Storage
from pipelines.storage.buckets import REQUESTER_PAYS

_STORAGE_OPTIONS = ("s3_", "aws_", "gcp_oauth_scopes", "project", REQUESTER_PAYS)
_IMPERSONATION = "impersonate_service_account"
_EMBEDDED = ("", "direct", "switchingdirect", "bundlebaseddirect", "fnapi")


class _BucketOptions(PipelineOptions):
    """Beam finds it among the subclasses."""

    @classmethod
    def _add_argparse_args(cls, parser: Any) -> None:
        parser.add_argument(f"--{REQUESTER_PAYS}", action="store_true", help="accept the charges of such buckets")


class Runner(NamedTuple):
    name: str
    """In lower case, and without `runner`."""
    options: dict[str, Any]
    """Those that were given."""

    @staticmethod
    def named(runner: object, options: dict[str, Any]) -> Runner:
        return Runner(str(runner or "").rpartition(".")[2].lower().removesuffix("runner"), options)

    @staticmethod
    def of(pipeline: Any) -> Runner:
        return Runner.named(type(pipeline.runner).__name__, pipeline.options.get_all_options(drop_default=True))

    @property
    def is_embedded(self) -> bool:
        return self.name in _EMBEDDED

    @property
    def has_one_thread(self) -> bool:
        return self.is_embedded and self.options.get("direct_num_workers", 1) == 1

    @property
    def makes_template(self) -> bool:
        return not self.is_embedded and bool(self.options.get("template_location"))

    @property
    def executes(self) -> bool:
        return self.is_embedded or not (self.makes_template or self.options.get("dry_run"))

    def launcher_storage(self) -> Storage:
        return self._storage((*_STORAGE_OPTIONS, _IMPERSONATION))

    def worker_storage(self) -> Storage:
        """Not every runner hands options to its workers, so these travel in the steps; impersonation does not."""
        return self.launcher_storage() if self.is_embedded else self._storage(_STORAGE_OPTIONS)

    def _storage(self, names: tuple[str, ...]) -> Storage:
        return Storage({name: value for name, value in self.options.items() if name.startswith(names)})

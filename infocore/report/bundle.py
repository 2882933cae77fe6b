"""A whole report, as a folder or as a ZIP archive."""

import io
import zipfile
from pathlib import Path

from infocore.errors import InputError
from infocore.io.atomic import replacing
from infocore.report.document import document
from infocore.report.exports import EXPORTS, Export, Presentation
from infocore.report.findings import Findings, completed
from infocore.report.methods import STUDY_FILE, WORKSPACE, study_file
from infocore.report.workspace import workspace_bytes
from infocore.work import map_parallel

_NAMES = {WORKSPACE, *(f"{export.name}.{format}" for export in EXPORTS for format in export.formats)}


def write_report(findings: Findings, shown: Presentation, folder: Path) -> None:
    """Every file is made before any is written, so that a failure leaves an earlier report whole."""
    files = _files(findings, shown, folder)
    folder.mkdir(parents=True, exist_ok=True)
    if (folder / STUDY_FILE).exists() or (folder / WORKSPACE).exists():
        # What an earlier report had and this one lacks would pass for this one's.
        for name in _NAMES - files.keys():
            (folder / name).unlink(missing_ok=True)
    for name, content in files.items():
        with replacing(folder / name) as temporary:
            temporary.write_bytes(content)


def report_archive(findings: Findings, shown: Presentation) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _files(completed(findings), shown, None).items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _files(findings: Findings, shown: Presentation, folder: Path | None) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    left_out = []

    def made(export: Export) -> list[bytes] | InputError:
        try:
            return export.content(findings, shown, export.formats)
        except InputError as error:
            return error

    offered = [export for export in EXPORTS if export.offered(findings, shown)]
    # Only one thread draws at a time. The last exports fit benchmarks, so they start first and fit meanwhile.
    for export, outcome in zip(offered, map_parallel(made, offered[::-1], "Writing the report")[::-1], strict=True):
        if isinstance(outcome, InputError):
            left_out.append(f"“{export.title}” is left out. {outcome}")
        else:
            files.update(zip((f"{export.name}.{format}" for format in export.formats), outcome, strict=True))
    try:
        files[WORKSPACE] = workspace_bytes(findings, shown, results=False)
    except InputError as error:
        left_out.append(f"{WORKSPACE} is left out. {error}")
    if findings.study.sources:
        files[STUDY_FILE] = study_file(findings, folder).encode()
    return files | {"report.html": document(findings, shown, files, left_out).encode()}

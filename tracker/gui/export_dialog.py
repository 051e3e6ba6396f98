"""Choosing what to export, with the settings and the person that it will use in plain view."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import (
    QDialogButtonBox,
    QFileDialog,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from tracker.gui import words
from tracker.gui.controller import Controller
from tracker.gui.dialogs import Form
from tracker.gui.widgets import WARNING, Strip, check_box, plain_label
from tracker.outputs.files.table import TableWriter
from tracker.outputs.registry import FORMATS
from tracker.pipeline.batch import distinct_stems, expanded
from tracker.pipeline.job import Job
from tracker.sources.address import DEMO, Address


class ExportDialog(Form):
    def __init__(self, parent: QWidget, controller: Controller, paths: Iterable[str] = ()) -> None:
        """It lists the `paths`, or else the open file."""
        super().__init__(parent, "Export")
        self._controller, self._addresses = controller, list[Address]()
        self._open = controller.address if controller.on_file else None
        self.files = QListWidget(accessibleName="Files", selectionMode=QListWidget.SelectionMode.ExtendedSelection)
        self.files.setFixedHeight(4 * self.fontMetrics().height() + 8)
        self.formats = {name: check_box(kind.title) for name, kind in FORMATS.items()}
        self.formats[TableWriter.name].setChecked(True)
        self.folder = QLineEdit(controller.preferences.folder, accessibleName="Folder")
        self.beside = check_box("Beside each file, so that opening it shows its CSV again")
        self.method, self.person = plain_label(wrap=True), plain_label(wrap=True)
        self.warning = Strip(WARNING, "Back to &Normal")
        self.warning.button.clicked.connect(controller.back_to_normal)
        self.warning.button.clicked.connect(self._refresh)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("&Export")
        self._lay_out()
        self.add([*map(Address.parse, paths)] or ([self._open] if self._open else []))

    def _lay_out(self) -> None:
        files, edits, boxes, place = QHBoxLayout(), QVBoxLayout(), QVBoxLayout(spacing=2), QHBoxLayout()
        files.addWidget(self.files)
        files.addLayout(edits)
        place.addWidget(self.folder)
        edits.addWidget(QPushButton("&Add…", clicked=self._ask))
        edits.addWidget(QPushButton("&Remove", clicked=self._remove))
        place.addWidget(QPushButton("&Browse…", clicked=self._browse))
        for box in self.formats.values():
            boxes.addWidget(box)
            box.toggled.connect(self._refresh)
        self.beside.toggled.connect(self._refresh)
        self.form.addRow(self.warning)
        for label, field in (
            ("Files", files), ("Settings", self.method), ("Person", self.person), ("Formats", boxes), ("Folder", place),
            ("", self.beside),
        ):  # fmt: skip
            self.form.addRow(label, field)
        self.form.addRow(self.buttons)
        self.setMinimumWidth(600)

    def add(self, addresses: Iterable[Address]) -> None:
        """A folder stands for its videos, unless it is the one that is open."""
        for address in (one for given in addresses for one in ([given] if given is self._open else expanded(given)[0])):
            if address.path is None or all(address.path != listed.path for listed in self._addresses):
                self._addresses.append(address)
                self.files.addItem(address.name)
        self._refresh()

    def _ask(self) -> None:
        self.add(map(Address.parse, QFileDialog.getOpenFileNames(self, "Add files to export")[0]))

    def _remove(self) -> None:
        for row in sorted((index.row() for index in self.files.selectedIndexes()), reverse=True):
            self.files.takeItem(row)
            del self._addresses[row]
        self._refresh()

    def _browse(self) -> None:
        self.folder.setText(QFileDialog.getExistingDirectory(self, "Export to") or self.folder.text())

    def _refresh(self) -> None:
        controller, jobs = self._controller, self.jobs()
        self.warning.say(words.warning(settings := controller.settings))
        own = next((job for job in jobs if job.address.path == (self._open and self._open.path)), None)
        usual = words.method(replace(settings, resting_face=None), controller.model)
        self.method.setText(
            usual + f"; the resting face in {Path(own.address.name).name}" if own and settings.resting_face else usual
        )
        anybody = "whoever is found first" if settings.max_faces == 1 else "everybody who is found"
        if own and (followed := controller.snapshot and controller.snapshot.followed):
            others = f"; in the other files, {anybody}" * (len(jobs) > 1)
            first = " first of all" * (settings.max_faces > 1)
            self.person.setText(
                f"Person {followed.number}{first}, whom you chose in {Path(own.address.name).name}{others}"
            )
        else:
            self.person.setText(anybody.capitalize())
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(bool(jobs and jobs[0].formats))

    def jobs(self) -> list[Job]:
        """The chosen person and the resting face belong to the open file alone."""
        controller, folders, jobs = self._controller, dict[Path, list[Address]](), []
        formats = tuple(name for name, box in self.formats.items() if box.isChecked())
        for address in self._addresses:
            beside = address.path.parent if address.path and address.name != DEMO and self.beside.isChecked() else None
            folders.setdefault(beside or Path(self.folder.text()).expanduser(), []).append(address)
        for folder, addresses in folders.items():
            for address, stem in zip(addresses, distinct_stems(addresses), strict=True):
                job = Job(address, stem, folder, controller.preferences.settings, controller.model, formats)
                if self._open and address.path == self._open.path and controller.snapshot:
                    job = replace(job, settings=controller.settings, follow=controller.snapshot.followed)
                jobs.append(job)
        return jobs

"""A code object as named fields, read by llvm-readobj. An address becomes the name of what lies there."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tests.conformance.abi.comparison import Fields
from tests.support.harness import run, tool

_DESCRIPTOR = {
    0: "group_segment_fixed_size",
    32: "private_segment_fixed_size",
    64: "kernarg_size",
    96: "reserved before the entry",
    128: "entry",
    192: "reserved after the entry",
    352: "rsrc3 bits 0 to 3",
    356: "rsrc3 bits 4 to 11",
    364: "rest of rsrc3",
    384: "vgpr granules",
    390: "sgpr granules",
    394: "priority",
    396: "round modes",
    400: "denormal modes",
    404: "rsrc1 bits 20 to 28",
    413: "wgp_mode",
    414: "mem_ordered",
    415: "fwd_progress",
    416: "enable_private_segment",
    417: "user_sgpr_count",
    422: "trap_handler",
    423: "workgroup ids",
    426: "workgroup_info",
    427: "workitem ids",
    429: "rest of rsrc2",
    448: "private_segment_buffer",
    449: "dispatch_ptr",
    450: "queue_ptr",
    451: "kernarg_segment_ptr",
    452: "dispatch_id",
    453: "flat_scratch_init",
    454: "private_segment_size",
    455: "reserved among the properties",
    458: "wavefront_size32",
    459: "uses_dynamic_stack",
    460: "preload and the reserved end",
}
"""The first bit of each field, from LLVM's AMDGPU usage guide. Together they cover all 512."""
_ENTRY_ALIGNMENT = 256
_DESCRIPTOR_ALIGNMENT = 64


def _metadata(text: str) -> Iterator[tuple[str, str]]:
    """The YAML of one kernel. An argument is known by its offset."""
    arguments = re.search(r"\.args: *(?:\[\]\n|\n((?: {6}.*\n)*))", text)
    for argument in re.split(r"^ {6}- ", arguments[1] or "" if arguments else "", flags=re.MULTILINE)[1:]:
        keys = dict(re.findall(r"(\.\w+): +(.*)", argument))
        offset = keys.pop(".offset")
        for key in keys.keys() - {".size", ".value_kind"}:
            yield f"argument at {offset} {key}", keys[key]
        yield f"argument at {offset}", f"{keys['.value_kind']} of {keys['.size']}"
    rest = re.sub(r"\n +- (?=\d)", " ", text.replace(arguments[0], "\n") if arguments else text)
    for key, value in re.findall(r"^[ -]*([.\w]+): +(.+)", rest, re.MULTILINE):
        yield f"metadata {key}", value


class _Reader:
    def __init__(self, path: Path) -> None:
        parts = ("--file-header", "--sections", "--segments", "--dynamic-table", "--symbols", "--dyn-syms", "--notes")
        self.data = json.loads(run(tool("llvm-readobj"), "--elf-output-style=JSON", *parts, "--relocations", path))[0]
        self.bytes = path.read_bytes()
        self.sections = [entry["Section"] for entry in self.data["Sections"]]
        self.exported = {entry["Symbol"]["Name"]["Name"]: entry["Symbol"] for entry in self.data["DynamicSymbols"]}

    def section_names(self, start: int, size: int) -> str:
        loaded = (section for section in self.sections if section["Address"] and section["Size"])
        names = [section["Name"]["Name"] for section in loaded if start <= section["Address"] < start + size]
        return " ".join(name for name in names if name != ".relro_padding")

    def contents(self, symbol: dict[str, Any]) -> bytes:
        """As a loader finds them: through the segments."""
        for segment in (entry["ProgramHeader"] for entry in self.data["ProgramHeaders"]):
            distance = symbol["Value"] - segment["VirtualAddress"]
            if segment["Type"]["Name"] == "PT_LOAD" and 0 <= distance < segment["FileSize"]:
                return self.bytes[segment["Offset"] + distance :][: symbol["Size"]]
        return b""

    def header(self) -> Iterator[tuple[str, Any]]:
        header = self.data["ElfHeader"]
        yield "header identity", self.bytes[:16].hex()
        yield "header Flags", hex(header["Flags"]["Value"])
        yield "header Machine", header["Machine"]["Name"]
        sizes = ("HeaderSize", "ProgramHeaderEntrySize", "SectionHeaderEntrySize", "ProgramHeaderCount")
        for key in ("Type", "Version", "Entry", "ProgramHeaderOffset", *sizes):
            yield f"header {key}", header[key]
        table_size = len(self.sections) * header["SectionHeaderEntrySize"]
        yield "bytes after the section headers", len(self.bytes) - header["SectionHeaderOffset"] - table_size

    def layout(self) -> Iterator[tuple[str, Any]]:
        for number, entry in enumerate(self.data["ProgramHeaders"]):
            segment = entry["ProgramHeader"]
            address, alignment = segment["VirtualAddress"], segment["Alignment"]
            yield f"segment {number} kind", (segment["Type"]["Name"], segment["Flags"]["Value"], alignment)
            yield f"segment {number} sections", self.section_names(address, segment["FileSize"])
            yield f"segment {number} skew", (address - segment["Offset"]) % max(alignment, 1)
            yield f"segment {number} physical distance", segment["PhysicalAddress"] - address
        for section in self.sections[1:]:
            shape = (section["Type"]["Name"], section["Flags"]["Value"], section["AddressAlignment"])
            link = self.sections[section["Link"]]["Name"]["Name"]
            yield f"section {section['Name']['Name']}", (*shape, section["EntrySize"], link)
        for number, entry in enumerate(self.data["DynamicSection"]):
            is_number = entry["Type"].endswith(("ENT", "SZ", "COUNT", "NULL"))
            value = entry["Value"] if is_number else self.section_names(entry["Value"], 1)
            yield f"dynamic entry {number}", (entry["Type"], value)
        yield "relocations", len(self.data["Relocations"])

    def symbols(self) -> Iterator[tuple[str, Any]]:
        for table in ("Symbols", "DynamicSymbols"):
            for symbol in (entry["Symbol"] for entry in self.data[table][1:]):
                kinds = " ".join(symbol[key]["Name"] for key in ("Binding", "Type", "Section"))
                yield f"{table} {symbol['Name']['Name']}", f"{kinds}, visibility {symbol['Other']['Value']}"

    def notes(self) -> Iterator[tuple[str, Any]]:
        notes = [note for entry in self.data["NoteSections"] for note in entry["NoteSection"]["Notes"]]
        yield "notes", [(note["Owner"], note["Type"]) for note in notes]
        yield from _metadata(notes[0]["AMDGPU Metadata"])

    def descriptor(self, kernel: str) -> Iterator[tuple[str, Any]]:
        symbol, code = self.exported[f"{kernel}.kd"], self.exported[kernel]
        yield "descriptor size and misalignment", (symbol["Size"], symbol["Value"] % _DESCRIPTOR_ALIGNMENT)
        yield "code misalignment", code["Value"] % _ENTRY_ALIGNMENT
        bits = int.from_bytes(self.contents(symbol), "little")
        for (first, name), end in zip(_DESCRIPTOR.items(), [*list(_DESCRIPTOR)[1:], 512], strict=True):
            value = bits >> first & (1 << end - first) - 1
            yield f"descriptor {name}", symbol["Value"] + value - code["Value"] if name == "entry" else value


def read_fields(path: Path, kernel: str) -> Fields:
    reader = _Reader(path)
    parts = (reader.header(), reader.layout(), reader.symbols(), reader.notes(), reader.descriptor(kernel))
    return {name: str(value) for part in parts for name, value in part}

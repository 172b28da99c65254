import json
from typing import Any

from pqrig import options, output
from pqrig_core.loading import bundled, bundled_names, is_rtl, layers
from pqrig_core.schemes import SCHEMES, scheme_caution
from pqrig_core.submission import Submission
from pqrig_core.targets import TARGETS


def _implementation(code: Submission) -> dict[str, Any]:
    """What a manifest leaves unsaid is its base's."""
    manifests = [layer.manifest for layer in layers(code)]
    return {
        "name": code.name,
        "description": code.manifest.description,
        "schemes": next((each.schemes for each in manifests if each.schemes), []),
        "targets": next((each.targets for each in manifests if each.targets), []),
        "rtl": is_rtl(code),
    }


def _catalogue() -> dict[str, list[dict[str, Any]]]:
    return {
        "implementations": [_implementation(bundled(name)) for name in bundled_names()],
        "schemes": [
            {
                "name": each.name,
                "kind": each.kind,
                "oracle": each.oracle,
                "bytes": dict(each.sizes),
                "research_only": bool(each.experimental),
                "caution": scheme_caution(each.name),
            }
            for each in SCHEMES.values()
        ],
        "targets": [
            {"name": each.name, "description": each.description, "source": each.twin_source}
            for each in TARGETS.values()
        ],
    }


def command(as_json: options.AsJson = False) -> None:
    """Show the bundled implementations, schemes and targets."""
    catalogue = _catalogue()
    if as_json:
        print(json.dumps(catalogue, indent=2))
        return
    width = max(len(each["name"]) for part in catalogue.values() for each in part)

    def line(name: str, text: str, style: str = "") -> None:
        output.say(f"  {name:{width}}  {text}", style)

    output.say("Implementations", "bold")
    for each in catalogue["implementations"]:
        line(each["name"], each["description"])
        targets = ", ".join(each["targets"]) or ("any FPGA" if each["rtl"] else "any processor")
        line("", f"{', '.join(each['schemes'])}; on {targets}", "dim")
    output.say("\nSchemes, with their sizes in bytes", "bold")
    for each in catalogue["schemes"]:
        sizes = ", ".join(f"{name} {size}" for name, size in each["bytes"].items())
        line(each["name"], sizes)
        if each["caution"]:
            line("", each["caution"], "yellow")
    output.say("\nTargets, with the source of their figures when no board is attached", "bold")
    for each in catalogue["targets"]:
        line(each["name"], f"{each['description']}: {each['source']}")

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def faults_in(files):
    layers = (ROOT / "tools/layers.txt").read_text()
    files = {"tools/layers.txt": layers} | files
    with tempfile.TemporaryDirectory() as root:
        for name, text in files.items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text)
        run = subprocess.run(
            [sys.executable, ROOT / "tools/check_layers.py", root],
            capture_output=True,
            text=True,
        )
    assert run.returncode == (1 if run.stdout else 0), run.stderr
    return run.stdout


class Layers(unittest.TestCase):
    def test_a_layer_may_use_itself_and_all_below(self):
        uses = ['"sim/nav/a.h"', '"base/vec2.h"', "<vector>", "<hwy/base.h>"]
        text = "".join(f"#include {use}\n" for use in uses)
        self.assertEqual(faults_in({"sim/nav/b.cpp": text}), "")

    def test_what_points_up_or_across_is_refused_with_its_line(self):
        for file, use in [
            ("sim/crowd/a.h", '#include "sim/world/world.h"'),
            ("sim/world/a.h", '#include "hordewire/v1/profile.pb.h"'),
            ("sim/world/a.h", "#include <google/protobuf/message.h>"),
            ("sim/world/a.h", '#include "base/time.h"'),
            ("sim/commands/a.h", "#include <spdlog/spdlog.h>"),
            ("server/replication/a.h", '#include "server/hub/host.h"'),
            ("server/hub/a.h", '#include "tests/support/files.h"'),
            ("clients/load/a.h", '#include "sim/level/shape.h"'),
            ("clients/viewer/src/map/a.ts", 'import "../panels/dock.js";'),
        ]:
            self.assertIn(f"{file}:2: ", faults_in({file: f"\n{use}\n"}))

    def test_a_folder_must_be_listed_and_the_list_must_have_no_cycle(self):
        self.assertIn("not in tools/layers.txt", faults_in({"sim/a.h": ""}))
        self.assertIn("cycle", faults_in({"tools/layers.txt": "a b\nb a"}))
        nested = {"tools/layers.txt": "sim sim/nav", "sim/a.h": ""}
        self.assertIn("holds other layers", faults_in(nested))


if __name__ == "__main__":
    unittest.main()

"""Times a notebook's five lines against the same run of bt, on a folder with a CSV file for each symbol."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pandas as pd
from nbclient import NotebookClient

ROUNDS = 5
BT = Path(sys.executable).with_name("bt")
# The clock starts with the DataFrame in memory. It covers importing candlebench, and making the report's output.
CELLS = [
    'import time, pandas as pd; prices = pd.read_parquet("prices.parquet"); began = time.perf_counter()',
    'import candlebench as cb\nresult = cb.run("momentum", prices=prices)\nresult.report()',
    "print(time.perf_counter() - began)",
]


def time_command(folder: Path) -> float:
    began = time.perf_counter()
    command = [BT, "run", "starters/momentum.yaml", "--set", f"market.path={folder}"]
    subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - began


def time_notebook() -> float:
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in CELLS])
    return float(NotebookClient(notebook).execute().cells[-1].outputs[0].text)


folder = Path(sys.argv[1])
os.environ["BT_RECORD"] = "off"
files = {file.name.split(".csv")[0]: file for file in sorted(folder.glob("*.csv*"))}
frames = [pd.read_csv(file, parse_dates=[0]).assign(symbol=symbol) for symbol, file in files.items()]
pd.concat(frames, ignore_index=True).to_parquet("prices.parquet")
subprocess.run([BT, "init", "starters"], capture_output=True, check=True)

added = []
for _ in range(ROUNDS):
    subprocess.run(["rm", "-rf", "runs"], check=True)  # So that the frame is written each time.
    command, notebook = time_command(folder), time_notebook()
    added.append(notebook - command)
    print(f"bt {command:.2f} s, notebook {notebook:.2f} s")
print(f"The notebook adds {statistics.median(added):.2f} s, as the median of {ROUNDS} rounds")

"""Run chapters from a fresh kernel, and write each solution's output under its code.

python book/run.py notebooks/dmm.ipynb
"""

import html
import re
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

SOLUTION = re.compile(r"<summary>Solution.*?</details>", re.S)
#: A block of code, and the output that an earlier run wrote under it.
CODE = re.compile(r"(^```python\n(.*?)^```$)(?:\n\n<!-- output -->.*?<!-- end -->)?", re.S | re.M)


def as_markdown(outputs: list[NotebookNode]) -> str:
    """Show a cell's text and pictures in a form that JupyterLab, Colab and the book all render."""
    parts = []
    for output in outputs:
        data = output.get("data", {})
        if "image/png" in data:
            alt = html.escape(output.metadata.get("image/png", {}).get("alt", ""))
            picture = data["image/png"].strip()
            parts.append(f'<img alt="{alt}" src="data:image/png;base64,{picture}">')
        else:
            parts.append(f"```text\n{output.get('text', data.get('text/plain', '')).rstrip()}\n```")
    return "\n\n".join(["", "<!-- output -->", *parts, "<!-- end -->"]) if parts else ""


def run(path: Path) -> None:
    """Run the chapter at ``path`` with its solutions in their places, and save it."""
    notebook = nbformat.read(path, 4)
    cells, solutions = notebook.cells, {}
    notebook.cells = []
    for cell in cells:
        notebook.cells.append(cell)
        if cell.cell_type == "markdown":
            blocks = CODE.findall("\n".join(SOLUTION.findall(cell.source)))
            solutions[cell.id] = [nbformat.v4.new_code_cell(code) for _, code in blocks]
            notebook.cells += solutions[cell.id]
    resources = {"metadata": {"path": path.parent}}
    client = NotebookClient(notebook, timeout=None, record_timing=False, resources=resources)
    client.coalesce_streams = True
    client.execute()

    notebook.cells = cells
    for number, cell in enumerate((x for x in cells if x.cell_type == "code"), 1):
        for numbered in cell, *(x for x in cell.outputs if "execution_count" in x):
            numbered.execution_count = number
        cell.metadata.pop("execution", None)
    for cell in cells:
        if solutions.get(cell.id):
            cell.source = with_outputs(cell.source, solutions[cell.id])
    nbformat.write(notebook, path)


def with_outputs(source: str, ran: list[NotebookNode]) -> str:
    """Put the outputs of the cells that ``ran`` under the solutions' code in ``source``."""
    outputs = (as_markdown(cell.outputs) for cell in ran)
    return SOLUTION.sub(lambda part: CODE.sub(lambda x: x[1] + next(outputs), part[0]), source)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        run(Path(name))

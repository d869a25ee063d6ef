"""Whether a table's first row is its header, and whether more rows of headings follow."""

from dataclasses import replace

import numpy as np

from xlclust.basics.arrays import Floats
from xlclust.intake.finding.blocks import Block
from xlclust.intake.meaning import vocabulary
from xlclust.intake.meaning.numbers import is_number, readings


def with_true_header(block: Block) -> Block:
    grid = block.grid
    if grid.is_frame:
        return Block(grid, 0, np.arange(1, len(grid.cells)), np.arange(grid.cells.shape[1]))
    headings = [block.heading_cell(column) for column in block.numeric]
    numbers = np.array([readings(cell)[0] for cell in headings if is_number(cell)])
    if len(numbers) and all(map(is_number, filter(vocabulary.says_something, headings))):
        return block if _are_headings(numbers) else block.without_header()
    second = grid.cells[block.rows[0], block.numeric]
    words = [cell for cell in second if isinstance(cell, str) and vocabulary.says_something(cell)]
    if len(block.rows) > 2 and len(words) == len(second) > 0 and not any(map(is_number, words)):
        note = f"Row {grid.row_number(block.rows[0])} was taken for a second row of headings."
        return with_true_header(replace(block, rows=block.rows[1:], notes=(*block.notes, note)))
    return block


def _are_headings(numbers: Floats) -> bool:
    """Years, positions, or a scale such as wavelengths or ages. Any other first row of numbers is data."""
    first = numbers[0]
    steps = np.diff(numbers)
    rise_evenly = len(steps) > 0 and steps[0] > 0 and (steps == steps[0]).all()
    if not rise_evenly:
        return False
    fewest_in_a_scale = 3 if first >= 100 else 6
    if len(numbers) >= fewest_in_a_scale:
        return True
    are_years = 1900 <= first < 2100
    are_positions = first == 0 and len(numbers) >= 3
    return bool(steps[0] == 1 and (are_years or are_positions))

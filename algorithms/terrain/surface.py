"""Compiled measures of the surface around each cell.

Each takes elevations with a margin of NaN or neighbours, half a window wide, and returns values
for the cells inside that margin. x runs along a row and y down a column, both in metres.
"""

import numpy as np

from ..kernels import kernel

_compiled = kernel(error_model="numpy")

# The powers of x and y in the terms of a quadratic: 1, x, y, x², y², xy.
_X_POWERS = np.array([0, 1, 0, 2, 0, 1])
_Y_POWERS = np.array([0, 0, 1, 0, 2, 1])
_DEPENDENT = 1e-9


@_compiled
def horn_gradient(
    z: np.ndarray, width: np.ndarray, height: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """dz/dx and dz/dy, (2, rows, columns), and where the neighbours fix both of them."""
    rows, columns = z.shape[0] - 2, z.shape[1] - 2
    gradient = np.empty((2, rows, columns))
    is_fixed = np.empty((rows, columns), np.bool_)
    for r in range(rows):
        above, level, below = z[r], z[r + 1], z[r + 2]
        along, down = gradient[0, r], gradient[1, r]
        per_x, per_y = 1 / (8 * width[r]), 1 / (8 * height[r])
        for c in range(columns):
            falling = np.float64(below[c + 2]) - above[c]
            rising = np.float64(above[c + 2]) - below[c]
            along[c] = (falling + rising + 2 * (np.float64(level[c + 2]) - level[c])) * per_x
            down[c] = (falling - rising + 2 * (np.float64(below[c + 1]) - above[c + 1])) * per_y
        for c in range(columns):
            is_fixed[r, c] = not np.isnan(level[c + 1])
            if not is_fixed[r, c]:
                along[c] = down[c] = np.nan
            elif np.isnan(along[c] + down[c]):
                x, y, is_fixed[r, c] = _weighted_plane(z, r + 1, c + 1)
                along[c], down[c] = x / width[r], y / height[r]
    return gradient, is_fixed


@_compiled
def _weighted_plane(z: np.ndarray, r: int, c: int) -> tuple[float, float, bool]:
    """Horn's formula is a least-squares plane with weights 4, 2 and 1, so gaps need no filling."""
    n = sx = sy = sz = xx = yy = xy = xz = yz = 0.0
    for y in range(-1, 2):
        for x in range(-1, 2):
            rise = np.float64(z[r + y, c + x]) - z[r, c]
            if not np.isnan(rise):
                w = (2 - abs(x)) * (2 - abs(y))
                n, sx, sy, sz = n + w, sx + w * x, sy + w * y, sz + w * rise
                xx, yy, xy = xx + w * x * x, yy + w * y * y, xy + w * x * y
                xz, yz = xz + w * x * rise, yz + w * y * rise
    xx, yy, xy = n * xx - sx * sx, n * yy - sy * sy, n * xy - sx * sy
    xz, yz = n * xz - sx * sz, n * yz - sy * sz
    determinant = xx * yy - xy * xy
    if determinant > 0:
        return (yy * xz - xy * yz) / determinant, (xx * yz - xy * xz) / determinant, True
    spread = max(xx + yy, 1.0)  # Cells in one line slope along that line only.
    return xz / spread, yz / spread, False


@_compiled
def unit_normals(gradient: np.ndarray, is_fixed: np.ndarray) -> np.ndarray:
    """(3, rows, columns), and 0 where the gradient is not fixed."""
    normals = np.zeros((3, is_fixed.shape[0], is_fixed.shape[1]))
    for r in range(is_fixed.shape[0]):
        for c in range(is_fixed.shape[1]):
            if is_fixed[r, c]:
                x, y = gradient[0, r, c], gradient[1, r, c]
                up = 1 / np.sqrt(1 + x * x + y * y)
                normals[0, r, c], normals[1, r, c], normals[2, r, c] = -x * up, -y * up, up
    return normals


@_compiled
def surface_ratio(z: np.ndarray, width: np.ndarray, height: np.ndarray) -> np.ndarray:
    """Jenness's surface over planar area: the mean over those of its 8 triangles that exist."""
    rows, columns = z.shape[0] - 2, z.shape[1] - 2
    ratio = np.empty((rows, columns))
    count = np.empty(columns)
    for r in range(rows):
        total, level = ratio[r], z[r + 1]
        total[:] = count[:] = 0
        per_x, per_y = 1 / width[r] ** 2, 1 / height[r] ** 2
        for other in (z[r], z[r + 2]):
            for side in (0, 2):
                centre, beside, across, corner = level[1:], level[side:], other[1:], other[side:]
                for c in range(columns):
                    first = (
                        1
                        + per_x * (beside[c] - centre[c]) ** 2
                        + per_y * (corner[c] - beside[c]) ** 2
                    )
                    second = (
                        1
                        + per_y * (across[c] - centre[c]) ** 2
                        + per_x * (corner[c] - across[c]) ** 2
                    )
                    total[c] += np.sqrt(first if first > 0 else 0) + np.sqrt(
                        second if second > 0 else 0
                    )
                    count[c] += (first > 0) + (second > 0)
        total /= count
    return ratio


@_compiled
def window_range(z: np.ndarray, half_rows: int, half_columns: int) -> np.ndarray:
    rows, columns = z.shape[0] - 2 * half_rows, z.shape[1] - 2 * half_columns
    result = np.empty((rows, columns), np.float32)
    # The lowest value is found as the highest of the negatives.
    by_column, by_window = np.empty(z.shape[1], z.dtype), np.empty(columns, z.dtype)
    for r in range(rows):
        result[r] = 0
        for sign in (np.float32(1), np.float32(-1)):
            by_column[:] = by_window[:] = -np.inf
            for offset in range(2 * half_rows + 1):
                _raise_to(by_column, z[r + offset], sign)
            for offset in range(2 * half_columns + 1):
                _raise_to(by_window, by_column[offset:], np.float32(1))
            result[r] += by_window
    return result


@_compiled
def _raise_to(highest: np.ndarray, values: np.ndarray, sign: np.float32) -> None:
    for c in range(len(highest)):
        highest[c] = sign * values[c] if sign * values[c] > highest[c] else highest[c]


@_compiled
def window_sum(values: np.ndarray, half_rows: int, half_columns: int) -> np.ndarray:
    """Running sums, whose cost does not depend on the window. `values` must hold no NaN."""
    tall, wide = 2 * half_rows, 2 * half_columns
    result = np.empty((values.shape[0] - tall, values.shape[1] - wide))
    by_column = np.zeros(values.shape[1])
    for r in range(values.shape[0]):
        for c in range(len(by_column)):
            by_column[c] += values[r, c]
        if r >= tall:
            total, entering = by_column[:wide].sum(), by_column[wide:]
            for c in range(result.shape[1]):
                result[r - tall, c] = total + entering[c]
                total += entering[c] - by_column[c]
            for c in range(len(by_column)):
                by_column[c] -= values[r - tall, c]
    return result


@_compiled
def quadratic_fit(
    z: np.ndarray, width: np.ndarray, height: np.ndarray, half_rows: int, half_columns: int
) -> np.ndarray:
    """z_x, z_y, z_xx, z_yy and z_xy of the least-squares quadratic, (5, rows, columns).

    Sums are taken down columns and then along rows, so the cost grows with the window's side,
    not with its area.
    """
    rows, columns = z.shape[0] - 2 * half_rows, z.shape[1] - 2 * half_columns
    result = np.full((5, rows, columns), np.nan)
    present, raised = np.empty((5, z.shape[1])), np.empty((3, z.shape[1]))
    sums, count = np.empty((6, columns)), np.empty(columns)
    terms, moments, normal = np.empty(6), np.empty((5, 5)), np.empty((6, 6))
    cells = (2 * half_rows + 1) * (2 * half_columns + 1)
    mean_xx, mean_yy = half_columns * (half_columns + 1) / 3, half_rows * (half_rows + 1) / 3
    # On a whole window the terms are orthogonal once x² and y² have their means taken off.
    norm_xx = cells * mean_xx * (4 * mean_xx - 1) / 5
    norm_yy = cells * mean_yy * (4 * mean_yy - 1) / 5
    for r in range(rows):
        _column_moments(z[r : r + 2 * half_rows + 1], present, raised)
        _sum_along(present[0], 0, half_columns, count)
        for k in range(6):
            _sum_along(raised[_Y_POWERS[k]], _X_POWERS[k], half_columns, sums[k])
        per_x, per_y = 1 / width[r], 1 / height[r]
        for c in range(columns):
            centre = z[r + half_rows, c + half_columns]
            if np.isnan(centre):
                continue
            if count[c] == cells:
                terms[1], terms[2] = sums[1, c] / (cells * mean_xx), sums[2, c] / (cells * mean_yy)
                terms[3] = (3 * sums[3, c] - round(3 * mean_xx) * sums[0, c]) / (3 * norm_xx)
                terms[4] = (3 * sums[4, c] - round(3 * mean_yy) * sums[0, c]) / (3 * norm_yy)
                terms[5] = sums[5, c] / (cells * mean_xx * mean_yy)
            else:
                _window_moments(present, c, half_columns, moments)
                for i in range(6):
                    terms[i] = sums[i, c] - centre * moments[_X_POWERS[i], _Y_POWERS[i]]
                    for j in range(6):
                        normal[i, j] = moments[
                            _X_POWERS[i] + _X_POWERS[j], _Y_POWERS[i] + _Y_POWERS[j]
                        ]
                _solve(normal, terms, moments)
            result[0, r, c], result[1, r, c] = terms[1] * per_x, terms[2] * per_y
            result[2, r, c], result[3, r, c] = 2 * terms[3] * per_x**2, 2 * terms[4] * per_y**2
            result[4, r, c] = terms[5] * per_x * per_y
    return result


@_compiled
def _column_moments(z: np.ndarray, present: np.ndarray, raised: np.ndarray) -> None:
    """Down each column, the sums of the powers of y, and of z times the powers of y."""
    present[:] = raised[:] = 0
    for row in range(len(z)):
        y = np.float64(row - len(z) // 2)
        for power in range(5):
            weight = y**power
            for c in range(z.shape[1]):
                present[power, c] += 0.0 if np.isnan(z[row, c]) else weight
            if power < 3:
                for c in range(z.shape[1]):
                    raised[power, c] += 0.0 if np.isnan(z[row, c]) else weight * z[row, c]


@_compiled
def _sum_along(values: np.ndarray, power: int, half: int, result: np.ndarray) -> None:
    result[:] = 0
    for x in range(-half, half + 1):
        weight, shifted = np.float64(x) ** power, values[x + half :]
        for c in range(len(result)):
            result[c] += weight * shifted[c]


@_compiled
def _window_moments(present: np.ndarray, first: int, half: int, moments: np.ndarray) -> None:
    moments[:] = 0
    for x in range(-half, half + 1):
        weight = 1.0
        for x_power in range(5):
            for y_power in range(5 - x_power):
                moments[x_power, y_power] += weight * present[y_power, first + half + x]
            weight *= x


@_compiled
def _solve(normal: np.ndarray, terms: np.ndarray, moments: np.ndarray) -> None:
    """Gaussian elimination in place. A term that the cells at hand cannot fix is left at 0."""
    for i in range(6):
        if normal[i, i] <= _DEPENDENT * moments[2 * _X_POWERS[i], 2 * _Y_POWERS[i]]:
            normal[i, i] = np.inf
        for j in range(i + 1, 6):
            factor = normal[i, j] / normal[i, i]
            terms[j] -= factor * terms[i]
            for k in range(j, 6):
                normal[j, k] -= factor * normal[i, k]
    for i in range(5, -1, -1):
        for j in range(i + 1, 6):
            terms[i] -= normal[i, j] * terms[j]
        terms[i] /= normal[i, i]


@_compiled
def curvatures(derivatives: np.ndarray) -> np.ndarray:
    """Plan, profile and maximum normal curvature in 1/m, convex positive, (3, rows, columns).

    Level ground has no direction for the first two, which there take the mean of all directions.
    """
    result = np.empty((3, derivatives.shape[1], derivatives.shape[2]), np.float32)
    for r in range(result.shape[1]):
        for c in range(result.shape[2]):
            x, y = derivatives[0, r, c], derivatives[1, r, c]
            xx, yy, xy = derivatives[2, r, c], derivatives[3, r, c], derivatives[4, r, c]
            steepness = x * x + y * y
            stretch = 1 / np.sqrt(1 + steepness)
            if steepness < 1e-24:
                plan = profile = -(xx + yy) / 2
                twist_squared = (xx - yy) ** 2 / 4 + xy * xy
            else:
                scale = stretch / steepness
                plan = -(xx * y * y - 2 * xy * x * y + yy * x * x) * scale
                profile = -(xx * x * x + 2 * xy * x * y + yy * y * y) * scale * stretch**2
                twist_squared = ((x * y * (xx - yy) - xy * (x * x - y * y)) * scale * stretch) ** 2
            result[0, r, c], result[1, r, c] = plan, profile
            result[2, r, c] = (plan + profile) / 2 + np.sqrt(
                (plan - profile) ** 2 / 4 + twist_squared
            )
    return result

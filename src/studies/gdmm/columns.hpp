#pragma once

#include <cstddef>
#include <vector>

// What Eigen would do with narrow vectors, since its instruction set is fixed when it is compiled.
// All matrices are column-major.
namespace cocktail::gdmm {

/// Turns each row of log-weights into probabilities, and returns the logarithm of each row's total weight.
std::vector<double> softmax_rows(double* values, size_t rows, size_t columns);

/// product (rows × kComponents) = table (rows × columns) · factors (columns × kComponents).
void multiply(const double* table, size_t rows, size_t columns, const double* factors, double* product);

/// product (columns × kComponents) = tableᵀ · factors (rows × kComponents).
void multiply_transposed(const double* table, size_t rows, size_t columns, const double* factors,
                         double* product);

}  // namespace cocktail::gdmm

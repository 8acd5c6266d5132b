#include "studies/gdmm/quadrature.hpp"

#include <Eigen/Eigenvalues>

namespace cocktail::gdmm {

// Golub and Welsch's method: the nodes are the eigenvalues of the polynomials' three-term recurrence.
std::vector<Node> gauss_hermite(int count) {
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(Eigen::VectorXd::Zero(count),
                                Eigen::VectorXd::LinSpaced(count - 1, 1, count - 1).cwiseSqrt());
  std::vector<Node> nodes(count);
  for (int i = 0; i < count; ++i) {
    const double first = solver.eigenvectors()(0, i);
    nodes[i] = {static_cast<float>(solver.eigenvalues()[i]), static_cast<float>(first * first)};
  }
  return nodes;
}

}  // namespace cocktail::gdmm

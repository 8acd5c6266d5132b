#include "studies/gdmm/quadrature.hpp"

#include <Eigen/Eigenvalues>
#include <map>
#include <mutex>

namespace cocktail::gdmm {

// Golub and Welsch's method: the nodes are the eigenvalues of the polynomials' three-term recurrence.
std::vector<Node> gauss_hermite(int count) {
  static std::mutex mutex;
  static std::map<int, std::vector<Node>> rules;  // Finding one takes longer than scoring a few hundred rows.
  const std::scoped_lock lock(mutex);
  std::vector<Node>& nodes = rules[count];
  if (!nodes.empty()) return nodes;
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(Eigen::VectorXd::Zero(count),
                                Eigen::VectorXd::LinSpaced(count - 1, 1, count - 1).cwiseSqrt());
  for (int i = 0; i < count; ++i) {
    const double first = solver.eigenvectors()(0, i);
    nodes.push_back({static_cast<float>(solver.eigenvalues()[i]), static_cast<float>(first * first)});
  }
  return nodes;
}

}  // namespace cocktail::gdmm

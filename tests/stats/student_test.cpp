#include "stats/student.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace cocktail::stats {
namespace {

TEST(Student, AgreesWithSciPy) {
  struct Case {
    int64_t freedom;
    /// scipy.stats.t.ppf(0.975, freedom) and 2 * scipy.stats.t.sf(1.5, freedom).
    double critical, p;
  };
  for (const auto& [freedom, critical, p] :
       std::initializer_list<Case>{{1, 12.706204736174694, 0.3743340836219977},
                                   {2, 4.302652729749462, 0.2723931248910011},
                                   {3, 3.1824463052837078, 0.23058386524482294},
                                   {10, 2.228138851986274, 0.16450732644544014},
                                   {21, 2.0796138447276795, 0.14849958012852865},
                                   {5000, 1.9604385517065073, 0.13367753985321568}}) {
    const Interval found = student_interval(-3, 2, freedom);
    EXPECT_NEAR(found.low, -3 - 2 * critical, 1e-8);
    EXPECT_NEAR(found.high, -3 + 2 * critical, 1e-8);
    EXPECT_NEAR(found.p, p, 1e-10);
  }
}

TEST(Student, GivesNoIntervalWithoutADegreeOfFreedom) {
  EXPECT_TRUE(std::isnan(student_interval(1, 1, 0).p));
}

}  // namespace
}  // namespace cocktail::stats

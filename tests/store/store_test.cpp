#include "store/dataset.hpp"
#include "support/helpers.hpp"

namespace cocktail::store {
namespace {

using testing::ElementsAre;

void write_example(const std::filesystem::path& path) {
  Writer writer(path);
  Dataset()
      .scale("row", std::vector<std::string>{"a", "é"})
      .index_scale("column", 3)
      .array("values", std::vector<float>{1, 2, 3, 4, 5, 6}, {{"row", 2}, {"column", 3}}, "Hz")
      .publish(writer, "/g");
  writer.attribute("/h/i", "count", int64_t{7});
  writer.commit();
}

TEST(Store, ReadsBackWhatWasWritten) {
  const TemporaryFolder folder;
  write_example(folder / "a.h5");
  const Reader reader(folder / "a.h5");
  EXPECT_THAT(reader.shape("/g/values"), ElementsAre(2, 3));
  EXPECT_THAT(reader.array<std::string>("/g/row"), ElementsAre("a", "é"));
  EXPECT_THAT(reader.array<float>("/g/values"), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_EQ(reader.map("/g/values").get()[4], 5);
  EXPECT_EQ(reader.attribute<std::string>("/g/values", "units"), "Hz");
  EXPECT_EQ(reader.attribute<int64_t>("/h/i", "count"), 7);
  EXPECT_FALSE(reader.has("/x/y"));
}

TEST(Store, TextIsAlwaysValidUtf8) {
  const TemporaryFolder folder;
  Writer writer(folder / "a.h5");
  writer.array("names", std::vector<std::string>{"caf\xE9"});
  writer.commit();
  EXPECT_THAT(Reader(folder / "a.h5").array<std::string>("names"), ElementsAre("caf\uFFFD"));
}

TEST(Store, ValuesMustFillTheirDimensions) {
  const TemporaryFolder folder;
  Writer writer(folder / "a.h5");
  EXPECT_THROW(Dataset().array("y", std::vector<double>(2), {{"x", 3}}), InternalError);
  EXPECT_THROW(
      Dataset().index_scale("x", 3).array("y", std::vector<double>(2), {{"x", 2}}).publish(writer, "/g"),
      InternalError);
}

TEST(Store, ATruncatedFileIsNotWhole) {
  const TemporaryFolder folder;
  write_example(folder / "a.h5");
  EXPECT_TRUE(is_whole(folder / "a.h5"));
  std::filesystem::resize_file(folder / "a.h5", std::filesystem::file_size(folder / "a.h5") - 1);
  EXPECT_FALSE(is_whole(folder / "a.h5"));
}

}  // namespace
}  // namespace cocktail::store

#include <algorithm>
#include <cmath>

#include <keyroute/autoscale/traffic/series.hpp>
#include <keyroute/base/random.hpp>

#include "tests/core/autoscale/fixtures.hpp"

using namespace keyroute;
using traffic::Point;

namespace {

Result<traffic::RateCurve> curveOf(const std::string& text, const traffic::Selection& selection = {}) {
  return traffic::readExport(text).and_then([&](const auto& data) { return traffic::totalRate(data, selection); });
}

std::vector<double> valuesOf(const std::string& text, const traffic::Selection& selection = {}) {
  const auto curve = curveOf(text, selection);
  REQUIRE_MESSAGE(curve, curve.error().message);
  std::vector<double> values;
  for (const Point& point : curve->points) {
    values.push_back(point.value);
  }
  return values;
}

void checkRefused(const std::string& text, std::string_view cause) {
  const auto curve = curveOf(text);
  REQUIRE_FALSE(curve);
  CHECK_MESSAGE(test::mentions(curve.error().message, cause), curve.error().message);
}

std::string matrix(const std::string& series) {
  return R"({"status":"success","data":{"resultType":"matrix","result":[)" + series + "]}}";
}

}  // namespace

TEST_CASE("the partitions of a Prometheus response add up, across a NaN") {
  const std::string text = test::readSource("tests/fuzz/seeds/metrics/range.json");
  CHECK(traffic::looksLikeExport(text));
  CHECK(curveOf(text).value().points ==
        std::vector<Point>{{1'760'000'000'000, 900}, {1'760'000'060'000, 800}, {1'760'000'120'000, 750}});
  CHECK(valuesOf(text, {{"partition=\"1\""}}) == std::vector<double>{100, 100, 150});
}

TEST_CASE("a Prometheus response without a usable matrix says what it is") {
  checkRefused(R"({"status":"error","error":"parse error"})", "the query failed: \"parse error\"");
  checkRefused(R"({"data":{"resultType":"vector","result":[]}})", "query_range");
  checkRefused(matrix(""), "no series");
  checkRefused(matrix(R"({"values":[[1,"NaN"],[2,"+Inf"]]})"), "two times");
  checkRefused(matrix(R"({"values":[[1,"5"],[2,"-1"]]})"), "too low");
  checkRefused(matrix(R"({"metric":{"topic":"a1"},"values":[]},{"metric":{"topic":"a2"},"values":[]})"), "--series");
}

TEST_CASE("a counter is converted when named so, and asked about when it only looks so") {
  const std::string counts = R"("values":[[0,"1000"],[10,"2000"],[20,"5000"],[30,"6000"],[40,"500"]]})";
  const std::vector<double> rates{100, 100, 300, 100, 50};
  CHECK(valuesOf(matrix(R"({"metric":{"__name__":"messages_total"},)" + counts)) == rates);
  checkRefused(matrix("{" + counts), "--values counter");
  CHECK(valuesOf(matrix("{" + counts), {.values = traffic::ValueKind::Counter}) == rates);
  CHECK(valuesOf(matrix("{" + counts), {.values = traffic::ValueKind::Rate}).front() == 1000);
}

TEST_CASE("a CSV reads the same however it was saved") {
  const std::vector<Point> expected{{1'760'000'000'000, 1500}, {1'760'000'060'000, 812.5}};
  for (const char* text :
       {"Time,orders-3,orders-4\n2025-10-09 08:53:20,1000,500\n2025-10-09 08:54:20,800,12.5",
        "\xef\xbb\xbf\"Time\",\"a, \"\"b\"\"\"\r\n1760000000000,\"1,500\"\r\n\r\n1760000060000,812.5\r\n",
        "sep=;\nOrders\nTIME;orders\n09.10.2025 08:53:20;1.500\n09.10.2025 08:54:20;812,5\n;\n",
        "Series;Time;Value\no-1;2025-10-09T10:53:20+02:00;1.5 K\no-1;2025-10-09T08:54:20.000Z;812.5 msg/s\n",
        "orders\ttime\n812.5\t2025/10/09 8:54:20 AM\n1.5E+03\t1760000000\n"}) {
    INFO(std::string(text));
    CHECK(traffic::looksLikeExport(text));
    CHECK(curveOf(text).value().points == expected);
  }
  CHECK(curveOf("Time,a\n0,2 MiB/s\n60,1 kB/s").value().inBytes);
}

TEST_CASE("each of Grafana's rate units becomes a rate a second") {
  const std::vector<double> written = valuesOf(test::readSource("tests/data/pasted/grafana-formatted.csv"));
  CHECK(written.size() == 60);
  CHECK(std::ranges::min(written) == 8000);
  CHECK(std::ranges::max(written) == 20'000);
  for (const std::string cell : {"2K wr/s", "2K rd/s", "2K io/s", "2K iops", "2000 eps", "2000 evt/s", "2K rows/s",
                                 "2 kp/s", "2 kHz", "120K msgs/m", "120K opm", "0.12M req/m", "16 kb/s"}) {
    INFO(cell);
    CHECK(valuesOf("Time,a\n0," + cell + "\n60,1e1").front() == doctest::Approx(2000));
  }
  CHECK(curveOf("Time,a\n0,8 Kib/s\n60,1 Mbps").value().inBytes);
  checkRefused("Time,a\n0,5 m/s", "not a number of messages");
  checkRefused("Time,a\n0,5 ppm", "not a number of messages");
}

TEST_CASE("a CSV that is ambiguous or broken names the line and the cause") {
  checkRefused("Time;a\n0;1,500\n60;900", "line 2: in \"a\", \"1,500\" may be a decimal");
  checkRefused("Time,a\n10/9/2025 8:53,1\n10/9/2025 8:54,1", "day or the month first");
  checkRefused("Time,a\n45939.37,1\n45939.38,1", "day number");
  checkRefused("Time,a\n0,5\n60,4\n30,5", "line 4: in \"a\", time runs backwards");
  checkRefused("Time,a\n0,5\n0,4", "repeats");
  checkRefused("Time,a\n0,5,5", "3 cells");
  checkRefused("Time,a\n0,5 ms", "not a number of messages");
  checkRefused("Time,a\n2025-02-30 00:00,5", "not a time");
  checkRefused("Time,orders,payments\n0,1,1\n60,1,1", "--series");
  checkRefused("timestamp,partitionID,offset,key\n1,2,3,4", "dump");
  checkRefused("", "neither");
}

TEST_CASE("a long silence is zero while another series reports, and bridged while none does") {
  CHECK(valuesOf("Time,b1,b2\n0,9,\n600,9,\n1200,,9\n1800,,9\n2400,,9\n3000,,9\n3600,9,\n4200,9,\n4800,9,\n5400,9,") ==
        std::vector<double>{9, 9, 9, 9, 9, 9, 9, 9, 9, 9});
  const traffic::RateCurve curve = curveOf("Time,a\n0,30\n60,10\n120,\n3660,20").value();
  CHECK(traffic::valueAt(curve.points, 1'860'000) == 15);
  CHECK(test::mentions(curve.notes.back(), "the longest is 1h"));
}

TEST_CASE("a damaged export gives an error or a sound curve") {
  for (const char* name : {"range.json", "grafana.csv"}) {
    const std::string original = test::readSource(std::string("tests/fuzz/seeds/metrics/") + name);
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
      Random random(seed);
      std::string text = original;
      const auto anywhere = [&] { return static_cast<std::size_t>(random.below(text.size())); };
      const char stray = original[anywhere()];
      text[anywhere()] = stray;
      INFO("seed ", seed, " of ", std::string(name));
      const std::vector<Point> points = curveOf(text).value_or(traffic::RateCurve{}).points;
      for (std::size_t index = 1; index < points.size(); ++index) {
        CHECK((points[index].timeMs > points[index - 1].timeMs && points[index].value >= 0 &&
               std::isfinite(points[index].value)));
      }
    }
  }
}

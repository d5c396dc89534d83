#include <doctest/doctest.h>
#include <fmt/format.h>

#include <keyroute/base/limits.hpp>
#include <keyroute/clients/wire/crc32c.hpp>
#include <keyroute/clients/wire/record_batch.hpp>

#include "tests/support/data.hpp"

namespace keyroute::wire {
namespace {

TEST_CASE("CRC-32C has the catalogue's check value, by instruction and by table") {
  CHECK(crc32c("123456789") == 0xe3069283);
  CHECK(portableCrc32c("123456789") == 0xe3069283);
  std::string bytes;
  for (int length = 0; length < 1600; ++length) {  // Past two rounds of the three lanes.
    CHECK(crc32c(bytes) == portableCrc32c(bytes));
    bytes += static_cast<char>((length * 73) + (length / 256));
  }
}

TEST_CASE("a varint is zigzag, and one that never ends fails the cursor") {
  Cursor cursor("\x01\xac\x02\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01\x80");
  CHECK(cursor.varint() == -1);
  CHECK(cursor.varint() == 150);
  CHECK(cursor.varint() == INT64_MIN);
  CHECK_FALSE(cursor.failed());
  cursor.varint();
  CHECK(cursor.failed());
}

TEST_CASE("each codec is read as Java and librdkafka write it, up to the limit and no further") {
  for (const auto& [name, codec] : {std::pair("gzip", Codec::Gzip), std::pair("snappy", Codec::Snappy),
                                    std::pair("lz4", Codec::Lz4), std::pair("zstd", Codec::Zstd)}) {
    for (const auto& [client, value] :
         {std::pair("java", "the value of user-"), std::pair("librdkafka", "an invoice")}) {
      const std::string path = fmt::format("tests/fuzz/seeds/record_batch/{}-{}", name, client);
      CAPTURE(path);
      const std::string bytes = test::readSource(path);
      const Batch batch = readBatch(bytes).value();
      CHECK(batch.codec == codec);
      Decompressor decompressor(limits::kMiB);
      Records records(batch, decompressor);
      std::int64_t next = batch.baseOffset;
      for (Record record; records.next(record); ++next) {
        CHECK(record.offset == next);
        CHECK(record.value->starts_with(value));
      }
      CHECK_FALSE(records.fault());
      CHECK(next == batch.lastOffset + 1);

      const std::size_t size = decompressor.decompress(codec, batch.body)->size();
      CHECK(Decompressor(size).decompress(codec, batch.body).has_value());
      CHECK(Decompressor(size - 1).decompress(codec, batch.body).error().message.starts_with("it inflates past"));
      CHECK_FALSE(decompressor.decompress(codec, batch.body.substr(0, batch.body.size() - 1)).has_value());
      CHECK(decompressor.decompress(codec, batch.body)->size() == size);
      if (codec != Codec::Snappy || batch.body.starts_with('\x82')) {  // Raw Snappy cannot be joined.
        std::string many;
        for (int copy = 0; copy < 100; ++copy) {
          many += batch.body;
        }
        CHECK(decompressor.decompress(codec, many)->size() == 100 * size);
      }
    }
  }
}

}  // namespace
}  // namespace keyroute::wire

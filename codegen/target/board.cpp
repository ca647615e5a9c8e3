#include "codegen/target/board.h"

#include "model/base/context.h"
#include "model/base/json_text.h"
#include "model/base/limits.h"
#include "model/base/units.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <algorithm>
#include <bit>
#include <fmt/ranges.h>

namespace binpoint {
namespace {

constexpr std::int64_t kilobyte = 1024;
constexpr std::int64_t megabyte = 1024 * kilobyte;

struct TimingKey {
    const char* name;
    int FlashTiming::*member;
    int least;
    int most;
};

constexpr std::array timingKeys{
    TimingKey{"wait_states", &FlashTiming::waitStates, 0, 64}, TimingKey{"read_bytes", &FlashTiming::readBytes, 4, 128},
    TimingKey{"line_bytes", &FlashTiming::lineBytes, 4, 128}, TimingKey{"code_lines", &FlashTiming::codeLines, 1, 1024},
    TimingKey{"constant_lines", &FlashTiming::constantLines, 1, 1024}};

void refuseOtherKeys(const QJsonObject& rest)
{
    if (!rest.isEmpty())
        refuse("a board has no key \"{}\"", rest.begin().key().toStdString());
}

std::int64_t takeBytes(QJsonObject& object, const char* key)
{
    const QJsonValue value = object.take(key);
    const auto bytes =
        value.isDouble() ? std::optional<std::int64_t>(value.toInteger()) : parseBytes(value.toString().toStdString());
    if (bytes.value_or(0) <= 0)
        refuse("\"{}\" should be a number of bytes, such as 65536 or \"64k\"", key);
    return *bytes;
}

FlashTiming timingFrom(QJsonObject object)
{
    FlashTiming timing;
    if (!object.contains("wait_states"))
        refuse("\"flash_timing\" needs \"wait_states\"");
    const bool hasLine = object.contains("line_bytes");
    for (const TimingKey& key : timingKeys) {
        if (object.contains(key.name))
            timing.*key.member = object.take(key.name).toInt(-1);
        if (timing.*key.member < key.least || timing.*key.member > key.most)
            refuse("\"{}\" should be a whole number from {} to {}", key.name, key.least, key.most);
    }
    timing.lineBytes = hasLine ? timing.lineBytes : timing.readBytes;
    if (!std::has_single_bit<unsigned>(timing.readBytes) || timing.lineBytes % timing.readBytes != 0)
        refuse("\"read_bytes\" should be a power of two, and \"line_bytes\" a multiple of it");
    const QJsonValue caches = object.take("caches_prefetch");
    if (!caches.isBool() && !caches.isUndefined())
        refuse("\"caches_prefetch\" should be true or false");
    timing.cachesPrefetch = caches.toBool();
    refuseOtherKeys(object);
    return timing;
}

} // namespace

const std::vector<Board>& boardTable()
{
    using enum Target;
    constexpr FlashTiming g0{2, 8, 8, 2, 1, false};
    static const std::vector<Board> table{
        {"nucleo-g0b1re", "NUCLEO-G0B1RE", CortexM0, 64, 512 * kilobyte, 144 * kilobyte, g0, true},
        {"m0plus-64", "Any STM32G0 at 64 MHz", CortexM0, 64, 512 * kilobyte, 144 * kilobyte, g0, true},
        {"nucleo-f401re", "NUCLEO-F401RE", CortexM4, 84, 512 * kilobyte, 96 * kilobyte, {{2, 16, 16, 64, 8, true}}},
        {"nucleo-f446re", "NUCLEO-F446RE", CortexM4, 180, 512 * kilobyte, 128 * kilobyte, {{5, 16, 16, 64, 8, true}}},
        {"nucleo-l4r5zi",
         "NUCLEO-L4R5ZI",
         CortexM4,
         120,
         2 * megabyte,
         640 * kilobyte,
         {{5, 16, 32, 32, 8, true}},
         true},
        {"nucleo-l4r5zi-dual",
         "NUCLEO-L4R5ZI, dual bank",
         CortexM4,
         120,
         2 * megabyte,
         640 * kilobyte,
         {{5, 8, 32, 32, 8, true}},
         true},
        {"nucleo-u575zi-q", "NUCLEO-U575ZI-Q", CortexM4, 160, 2 * megabyte, 768 * kilobyte},
        {"nano-33-ble", "Arduino Nano 33 BLE", CortexM4, 64, megabyte, 256 * kilobyte},
        {"pico", "Raspberry Pi Pico", CortexM0, 133, 2 * megabyte, 264 * kilobyte},
        {"pico-2", "Raspberry Pi Pico 2", CortexM4, 150, 4 * megabyte, 520 * kilobyte},
        {"esp32-c3-devkitm-1", "ESP32-C3-DevKitM-1", Rv32, 160, 4 * megabyte, 384 * kilobyte},
        {"uno", "Arduino Uno", Avr, 16, 32'256, 2 * kilobyte}};
    return table;
}

const Board* findBoard(std::string_view name)
{
    const auto found = std::ranges::find(boardTable(), name, &Board::name);
    return found == boardTable().end() ? nullptr : &*found;
}

Board boardFromJson(std::string_view json)
{
    const QJsonDocument document = parsedJson(json);
    if (!document.isObject())
        refuse("a board is a JSON object, as each of `binpoint-cli boards --json` is");
    QJsonObject object = document.object();
    Board board{.name = object.take("name").toString("own board").toStdString()};
    board.title = object.take("title").toString(QString::fromStdString(board.name)).toStdString();
    const auto target =
        std::ranges::find(targetTable, object.take("target").toString().toStdString(), &TargetFacts::name);
    if (target == targetTable.end())
        refuse("\"target\" should be one of {}", fmt::join(targetNames.names, ", "));
    board.target = target->target;
    board.megahertz = object.take("mhz").toDouble();
    if (board.megahertz < 0.01 || board.megahertz > 10'000)
        refuse("\"mhz\" should be the core's clock, a number from 0.01 to 10000 without quotes");
    board.flashBytes = takeBytes(object, "flash_bytes");
    board.ramBytes = takeBytes(object, "ram_bytes");
    if (object.contains("flash_timing")) {
        if (board.target != Target::CortexM0 && board.target != Target::CortexM4)
            refuse("\"flash_timing\" is of no use, since only the cores Cortex-M0+ and Cortex-M4 have a model of time");
        board.timing = timingFrom(object.take("flash_timing").toObject());
    }
    object.remove("checked"); // `boards --json` says it, but it is not the user's to claim
    refuseOtherKeys(object);
    return board;
}

Board readBoard(const Path& path)
{
    const std::string bytes = readFile(path, limits::jsonBytes);
    return concerning(pathToText(path), [&] { return boardFromJson(bytes); });
}

std::string boardJson(const Board& board)
{
    QJsonObject object{{"name", QString::fromStdString(board.name)},
                       {"title", QString::fromStdString(board.title)},
                       {"target", QString::fromStdString(targetNames[board.target])},
                       {"mhz", board.megahertz},
                       {"flash_bytes", qint64{board.flashBytes}},
                       {"ram_bytes", qint64{board.ramBytes}}};
    if (board.timing) {
        QJsonObject timing{{"caches_prefetch", board.timing->cachesPrefetch}};
        for (const TimingKey& key : timingKeys)
            timing[key.name] = *board.timing.*key.member;
        object["flash_timing"] = timing;
    }
    return QJsonDocument(object).toJson(QJsonDocument::Compact).toStdString();
}

} // namespace binpoint

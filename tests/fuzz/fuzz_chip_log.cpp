#include "codegen/verify/chip_log.h"
#include "model/calibrate/calibrate.h"
#include "model/compose/builder.h"
#include "model/quant/lower.h"
#include "tests/fuzz/fuzz.h"

#include <sstream>

namespace {

/// Makes a whole trace line of each that reads "+layer:step:element:bytes", so that changes get past its checksum.
std::string withChecksums(std::string_view bytes, std::uint32_t planHash)
{
    std::string log;
    std::istringstream lines{std::string(bytes)};
    for (std::string line; std::getline(lines, line); log += line + '\n') {
        if (!line.starts_with('+'))
            continue;
        line = fmt::format("bp:{:08x}:{}", planHash, line.substr(1));
        std::uint32_t check = 0;
        for (const char c : line)
            check = check * 31 + static_cast<std::uint8_t>(c);
        line += fmt::format(":{:04x}", check & 0xffff);
    }
    return log;
}

} // namespace

void binpoint::fuzz::read(std::string_view bytes)
{
    static const Dataset samples{2, {{1, -2, 0.5, 3}}};
    static const Program program = [] {
        Builder builder;
        const NodeId x = builder.input("x", {1, 2});
        builder.setLayer("dense");
        builder.output("y", builder.dense(x, {{{2, 2}, {1, 0.5, -0.25, 2}}}));
        const Calibration calibration =
            calibrate(std::make_shared<const Graph>(deploy(std::move(builder).finish())), samples, {});
        return lower(calibration, makePlan(calibration, {}), {});
    }();
    checkLog(program, {}, withChecksums(bytes, planHash(program)), &samples);
}

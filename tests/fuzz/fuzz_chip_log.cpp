#include "codegen/verify/chip_log.h"
#include "model/graph/builder.h"
#include "model/quant/lower.h"
#include "tests/fuzz/fuzz.h"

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
    checkLog(program, {}, bytes, &samples);
}

#include "codegen/c/kernel_sets/tiled_matmul.h"

#include "codegen/c/kernel_sets/lanes.h"
#include "codegen/c/kernels/result.h"

namespace binpoint::c {
namespace {

struct Matrices {
    int count = 1;
    int rows = 1;
    int depth = 1;
    int columns = 1;

    explicit Matrices(const Layer& layer)
        : rows(layer.node().shape[layer.node().rank() - 2]), depth(layer.operand().shape.back()),
          columns(layer.node().shape.back())
    {
        count = layer.node().size() / (rows * columns);
    }
};

void layOutAsWeights(Code& code, const Layer& layer, const Matrices& shape, const TileRoutine& routine,
                     const std::string& matrix)
{
    const Tile::Size& size = routine.tile.size;
    const std::string start = size.channels == 1 ? linear({{"j", routine.depth}})
                                                 : fmt::format("j / {0} * {1} + j % {0} * {2}", size.channels,
                                                               size.channels * routine.depth, routine.placeOf(1, 0));
    code.open("for (int j = 0; j < {}; ++j)", shape.columns);
    code.open("for (int k = 0; k < {}; k += {})", routine.depth, size.taps);
    code.line("int16_t *w = weights + {};", linear({{start}, {"k", size.channels}}));
    for (int tap = 0; tap < size.taps; ++tap) {
        const std::string index =
            linear({{linear({{matrix, shape.depth}, {"k"}}), shape.columns}, {"j"}}, std::int64_t{tap} * shape.columns);
        const std::string value = "(int16_t)" + layer.centred("b[" + index + "]", 1);
        const bool mayBePadding = routine.depth - size.taps + tap >= shape.depth;
        code.line("w[{}] = {};", routine.placeOf(0, tap),
                  mayBePadding ? fmt::format("k < {} ? {} : 0", shape.depth - tap, value) : value);
    }
    code.close();
    code.close();
}

KernelText writeTiledMatMul(const Layer& layer, const TileRoutine& routine)
{
    const Matrices shape(layer);
    const Tile& tile = routine.tile;
    Code code;
    const std::string matrix = code.loop("n", shape.count);
    layOutAsWeights(code, layer, shape, routine, matrix);
    const auto openPieces = [&](const char* variable, const char* count, int all, int atOnce) {
        code.open("for (int {0} = 0; {0} < {1}; {0} += {2})", variable, all, atOnce);
        code.line("const int {} = {};", count,
                  all % atOnce == 0
                      ? std::to_string(atOnce)
                      : fmt::format("{0} < {1} ? {2} : {3}", variable, all - all % atOnce, atOnce, all % atOnce));
    };
    openPieces("first", "rows", shape.rows, tile.size.pixels);
    const std::string row = linear({{matrix, shape.rows}, {"first"}, {"p"}});
    code.line("for (int p = 0; p < rows; ++p)\n    model_{}_{}({}, 0, {}, {});", tile.columns.gather,
              typeTag(layer.operandType()), routine.column("p"), advanced("a", linear({{row, shape.depth}})),
              shape.depth);
    openPieces("o", "count", shape.columns, routine.block);
    code.line("{}(columns, weights + o * {}, sums, {});", routine.name(), routine.depth,
              tile.size.channels == 1 ? "count"
                                      : fmt::format("(count + {}) / {}", tile.size.channels - 1, tile.size.channels));
    code.open("for (int p = 0; p < rows; ++p)");
    code.open("for (int c = 0; c < count; ++c)");
    code.line("const {0} sum = ({0})sums[p * {1} + c];", typeName(exactType(layer)), routine.block);
    code.line("out[{}] = {};", linear({{row, shape.columns}, {"o"}, {"c"}}), result(layer, "sum", exactType(layer)));
    return {code.finish(), {routine.definition()}};
}

} // namespace

std::optional<Kernel> tiledMatMulKernel(const Layer& layer, const Tile& tile, const std::string& file)
{
    constexpr int fewestRows = 3;
    constexpr int fewestTaps = 4;
    const Matrices shape(layer);
    const bool secondFits =
        typeBytes(layer.operandType(1)) == 1 || (layer.operandType(1) == Type::I16 && layer.operandZero(1) == 0);
    if (layer.optimize != Optimize::Speed || !hasNarrowTensors(layer) || shape.rows < fewestRows ||
        shape.depth < fewestTaps || shape.depth > deepestColumn || !secondFits || layer.operandZero() != 0 ||
        tile.centreOf(layer.operandType()) != 0)
        return std::nullopt;
    const TileRoutine routine(tile, file, shape.depth, shape.columns, layer.optimize);
    Kernel kernel(layer, "matmul", fmt::format("tiles of {} rows", tile.size.pixels),
                  {22 + tile.size.taps + resultStatements(layer), 0, routine.codeBytes()},
                  [routine](const Layer& same) { return writeTiledMatMul(same, routine); });
    const int columns = roundedUp(shape.columns, tile.size.channels);
    kernel.scratch = {{"weights", Type::I16, columns * routine.depth},
                      {"columns", tile.columns.type, tile.size.pixels * routine.depth},
                      {"sums", Type::I64, tile.size.pixels * routine.block}};
    routine.addWork(kernel.work, 1.0 * shape.count * roundedUp(shape.rows, tile.size.pixels) / tile.size.pixels *
                                     columns / tile.size.channels);
    kernel.work.add(Effort::GatheredAlone, layer.operand(1).size());
    kernel.work.add(Effort::Gathered, layer.operand(0).size());
    kernel.work.add(exactType(layer) == Type::I64 ? Effort::WideElement : Effort::Element, layer.node().size());
    return kernel;
}

} // namespace binpoint::c

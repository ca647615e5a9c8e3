#pragma once

#include "model/graph/graph.h"

#include <random>

namespace binpoint::test {

/// The same numbers for a seed with every standard library.
class Dice {
public:
    explicit Dice(unsigned seed) : m_engine(seed) {}

    int between(int low, int high)
    {
        return low + static_cast<int>(m_engine() % static_cast<unsigned>(high - low + 1));
    }
    bool oneIn(int count) { return between(1, count) == 1; }
    float real() { return static_cast<float>(between(-1000, 1000) + between(-1000, 1000)) / 1000; }

    Array array(const Shape& shape, float scale = 1)
    {
        Array result{shape, std::vector<float>(elementCount(shape))};
        for (float& value : result.values)
            value = real() * scale;
        return result;
    }

private:
    std::mt19937 m_engine;
};

} // namespace binpoint::test

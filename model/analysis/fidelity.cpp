#include "model/analysis/fidelity.h"

#include <numeric>

namespace binpoint {
namespace {

/// Sums over the elements of one output or part.
class Tally {
public:
    explicit Tally(int samples) : m_signals(samples), m_noises(samples) {}

    void add(int sample, double exact, double found)
    {
        m_signals[sample] += exact * exact;
        m_noises[sample] += (found - exact) * (found - exact);
        m_maxError = std::max(m_maxError, std::abs(found - exact));
        m_sum += exact;
        ++m_count;
    }

    Closeness closeness(int output, const std::string& name, bool isProbability) const
    {
        constexpr double fewValues = 8;
        constexpr double constant = 1e-12;
        if (m_count == 0)
            return {output, name, -perfectSqnrDb, 0, -perfectSqnrDb};
        const double signal = std::accumulate(m_signals.begin(), m_signals.end(), 0.0);
        const double noise = std::accumulate(m_noises.begin(), m_noises.end(), 0.0);
        double spread = 0;
        std::vector<double> bySample;
        for (std::size_t sample = 0; sample < m_noises.size(); ++sample) {
            spread += std::pow(m_noises[sample] - noise / static_cast<double>(m_noises.size()), 2);
            if (m_signals[sample] > 0)
                bySample.push_back(sqnrDb(m_signals[sample], m_noises[sample]));
        }
        Closeness result{output, name, sqnrDb(signal, noise), m_maxError, sqnrDb(signal, noise + std::sqrt(spread))};
        // A probability's error counts by its size alone, so one near 0 or 1 is not held to more.
        if (isProbability)
            return result;
        if (const double variation = signal - m_sum * m_sum / m_count;
            m_count >= fewValues && variation > constant * signal)
            result.centredDb = sqnrDb(variation, noise);
        std::ranges::sort(bySample);
        if (!bySample.empty())
            result.typicalDb = bySample[bySample.size() / 2];
        return result;
    }

    void lowerEachSample(std::vector<double>& decibels) const
    {
        constexpr double quiet = 0.01;
        const double usual =
            std::accumulate(m_signals.begin(), m_signals.end(), 0.0) / static_cast<double>(decibels.size());
        for (std::size_t sample = 0; sample < decibels.size(); ++sample)
            decibels[sample] =
                std::min(decibels[sample], sqnrDb(std::max(m_signals[sample], quiet * usual), m_noises[sample]));
    }

private:
    std::vector<double> m_signals; ///< by sample
    std::vector<double> m_noises;
    double m_maxError = 0;
    double m_sum = 0;
    double m_count = 0;
};

} // namespace

double Fidelity::least(double Closeness::*figure) const
{
    return std::ranges::min(parts, {}, figure).*figure;
}

double Fidelity::maxError() const
{
    return std::ranges::max(outputs, {}, &Closeness::maxError).maxError;
}

const Closeness& Fidelity::worstJudged() const
{
    return *std::ranges::min_element(parts, {}, &Closeness::judgedDb);
}

Fidelity fidelityOf(const Comparison& comparison, const OutputParts& parts)
{
    Fidelity fidelity{.sampleSqnrDb = std::vector(comparison.samples, perfectSqnrDb)};
    std::vector ofParts(parts.parts.size(), Tally(comparison.samples));
    for (int output = 0; output < std::ssize(parts.partOf); ++output) {
        const std::vector<int>& partOf = parts.partOf[output];
        Tally whole(comparison.samples);
        for (int sample = 0; sample < comparison.samples; ++sample) {
            if (std::ranges::binary_search(comparison.undefinedSamples, sample))
                continue;
            for (std::size_t element = 0; element < partOf.size(); ++element) {
                const float exact = comparison.floatOutputs[output].values[sample * partOf.size() + element];
                const float found = comparison.fixedOutputs[output].values[sample * partOf.size() + element];
                whole.add(sample, exact, found);
                ofParts[partOf[element]].add(sample, exact, found);
            }
        }
        fidelity.outputs.push_back(whole.closeness(output, parts.outputNames[output], true));
    }

    double shares = 0;
    for (std::size_t i = 0; i < ofParts.size(); ++i) {
        const OutputPart& part = parts.parts[i];
        fidelity.parts.push_back(ofParts[i].closeness(part.output, part.name, part.isProbability));
        if (const std::optional<double> scoresDb = comparison.beforeSoftmaxDb[part.output]; part.isIndex && scoresDb)
            fidelity.parts[i] = fidelity.outputs[part.output] = {part.output, part.name, *scoresDb,
                                                                 fidelity.parts[i].maxError, *scoresDb};
        shares += noiseShare(comparison.beforeSoftmaxDb[part.output].value_or(fidelity.parts[i].sqnrDb));
        ofParts[i].lowerEachSample(fidelity.sampleSqnrDb);
    }
    fidelity.steadyDb = sqnrDb(1, shares);
    for (const int sample : comparison.undefinedSamples)
        fidelity.sampleSqnrDb[sample] = -perfectSqnrDb;
    return fidelity;
}

} // namespace binpoint

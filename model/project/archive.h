#pragma once

#include "model/base/error.h"

#include <QDataStream>

#include <array>
#include <memory>
#include <variant>

namespace binpoint {

/// Writes or reads values in one order, so that a record's fields are listed once: in an overload of
/// fields(Archive&, Record&). A variant is stored by its index and an enum by its number.
class Archive {
public:
    Archive(QByteArray& bytes, bool reading)
        : m_stream(&bytes, reading ? QIODeviceBase::ReadOnly : QIODeviceBase::WriteOnly), m_reading(reading)
    {
        m_stream.setVersion(QDataStream::Qt_6_0);
    }

    void operator()(auto&... values) { (transfer(values), ...); }

    /// An enum whose values run from 0 to `last`.
    template <class Enum>
    void choice(Enum& value, Enum last)
    {
        int number = static_cast<int>(value);
        transfer(number);
        require(number >= 0 && number <= static_cast<int>(last));
        value = static_cast<Enum>(number);
    }

    static void require(bool condition)
    {
        if (!condition)
            refuse("it is damaged");
    }

private:
    template <class T>
    void transfer(T& value)
    {
        if constexpr (std::is_arithmetic_v<T>) {
            using Stored = std::conditional_t<std::is_same_v<T, std::uint64_t>, quint64, T>;
            Stored stored = value;
            m_stream.setFloatingPointPrecision(sizeof(T) == 4 ? QDataStream::SinglePrecision
                                                              : QDataStream::DoublePrecision);
            m_reading ? m_stream >> stored : m_stream << stored;
            require(m_stream.status() == QDataStream::Ok);
            value = stored;
        } else if constexpr (requires { value.push_back({}); }) {
            transferList(value);
        } else if constexpr (!std::is_empty_v<T>) {
            fields(*this, value);
        }
    }

    void transfer(char& letter)
    {
        auto byte = static_cast<qint8>(letter);
        transfer(byte);
        letter = static_cast<char>(byte);
    }

    /// A list grows only as its items arrive, so a false count cannot claim memory.
    void transferList(auto& list)
    {
        auto count = static_cast<quint32>(list.size());
        transfer(count);
        if (m_reading)
            list.clear();
        for (quint32 i = 0; i < count; ++i) {
            if (m_reading)
                list.push_back({});
            transfer(list[i]);
        }
    }

    template <class T, std::size_t Count>
    void transfer(std::array<T, Count>& values)
    {
        for (T& value : values)
            transfer(value);
    }

    template <class T>
    void transfer(std::shared_ptr<const T>& pointer)
    {
        bool present = pointer != nullptr;
        transfer(present);
        if (!present)
            return;
        T value = m_reading ? T{} : *pointer;
        transfer(value);
        pointer = std::make_shared<const T>(std::move(value));
    }

    template <class... Cases>
    void transfer(std::variant<Cases...>& variant)
    {
        auto index = static_cast<quint32>(variant.index());
        transfer(index);
        require(index < sizeof...(Cases));
        if (m_reading)
            variant = std::array<std::variant<Cases...>, sizeof...(Cases)>{Cases{}...}[index];
        std::visit([this](auto& held) { this->transfer(held); }, variant);
    }

    QDataStream m_stream;
    bool m_reading;
};

} // namespace binpoint

#pragma once

#include <yaml-cpp/emitter.h>

#include <string>

namespace gpuir::tools {

/// One line of JSON, which YAML's flow style is when its strings are quoted and escaped as JSON's.
class JsonLine {
 public:
  JsonLine() {
    out_.SetOutputCharset(YAML::EscapeAsJson);
    out_.SetStringFormat(YAML::DoubleQuoted);
    out_.SetMapFormat(YAML::Flow);
    out_ << YAML::BeginMap;
  }

  template <class T>
  void add(const std::string& key, const T& value) {
    out_ << key << value;
  }

  /// Members go into an object under `key` until end_object().
  void begin_object(const std::string& key) { out_ << key << YAML::BeginMap; }
  void end_object() { out_ << YAML::EndMap; }

  std::string finish() {
    end_object();
    return std::string(out_.c_str()) + '\n';
  }

 private:
  YAML::Emitter out_;
};

}  // namespace gpuir::tools

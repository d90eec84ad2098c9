"""Having a language model choose among an incident's sentences. It answers in numbers alone."""

version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
  except:
    # Where an enum has a natural default, such as ENCODING_COMPACT, that is its zero.
    - ENUM_ZERO_VALUE_SUFFIX
breaking:
  use:
    - FILE

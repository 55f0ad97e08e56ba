from aac_conformance.traces.records import TRACE_ID_DIGITS as TRACE_ID_DIGITS

module libraries

go 1.24

require (
	github.com/cyberphone/json-canonicalization v0.0.0-20261011152517-32a48195b9b2
	github.com/gowebpki/jcs v1.0.2
	github.com/json-iterator/go v1.1.12
	github.com/veraison/go-cose v1.3.0
)

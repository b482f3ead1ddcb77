package framework

// Spec names a pluggable part and declares its parameters. Validation, defaults and help all come from it.
type Spec struct {
	Name   string
	Help   string
	Params []Param
}

// Kind is a parameter's type.
type Kind string

// The types of a parameter.
const (
	Int    Kind = "int"
	Float  Kind = "float"
	Bool   Kind = "bool"
	String Kind = "string"
	Path   Kind = "path"   // a string, made absolute from the config file that holds it
	List   Kind = "list"   // of Elem
	Map    Kind = "map"    // from names the user chooses to Elem
	Object Kind = "object" // with Fields
)

// Param declares one parameter.
type Param struct {
	Name string
	Help string
	Kind Kind
	// Default is a value as encoding/json decodes it, or nil for none.
	Default  any
	Required bool
	// Min and Max bound a number inclusively; Above and Below exclusively. Nil is no bound.
	Min, Max, Above, Below *float64
	// Choices lists the strings allowed, if not empty.
	Choices []string
	Elem    *Param
	Fields  []Param
	// Normalise checks a string with a syntax of its own, such as a date, and returns its usual spelling.
	// It may be nil, and does not cross from a plugin to the host.
	Normalise func(text string) (string, error)
}

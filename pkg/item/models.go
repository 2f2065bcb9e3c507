package item

import (
	"slices"
	"strings"
)

// The models. The manual gives their formulas.
var (
	PersonalGuessing Model = personalGuessing{}
	TwoPL            Model = cumulative{&Traits{Name: "2pl", Logistic: true}, logistic{}}
	ThreePL          Model = threePL{}
	Rasch            Model = cumulative{&Traits{Name: "rasch", Logistic: true, UnitSlope: true}, logistic{}}
	Ogive            Model = cumulative{&Traits{Name: "ogive", Ogive: true}, normal{}}
	LPE              Model = positiveExponent{}
	Graded           Model = cumulative{&Traits{Name: "graded", Polytomous: true, OrderedSteps: true, Logistic: true}, logistic{}}
	GradedOgive      Model = cumulative{&Traits{Name: "graded-ogive", Polytomous: true, OrderedSteps: true, Ogive: true}, normal{}}
	GPCM             Model = divideByTotal{&Traits{Name: "gpcm", Polytomous: true, Logistic: true}}
	PCM              Model = divideByTotal{&Traits{Name: "pcm", Polytomous: true, Logistic: true, UnitSlope: true}}
	Nominal          Model = divideByTotal{&Traits{Name: "nominal", Polytomous: true, Nominal: true}}
	SamejimaA        Model = samejimaA{}
)

// Models lists every model.
func Models() []Model {
	return []Model{PersonalGuessing, TwoPL, ThreePL, Rasch, Ogive, LPE, Graded, GradedOgive, GPCM, PCM, Nominal, SamejimaA}
}

// Lookup returns the model of that name, in any letter case.
func Lookup(name string) (Model, bool) {
	for _, model := range Models() {
		if strings.EqualFold(model.Traits().Name, name) {
			return model, true
		}
	}
	return nil, false
}

// Names lists the names of the models.
func Names() []string {
	var names []string
	for _, model := range Models() {
		names = append(names, model.Traits().Name)
	}
	return names
}

// Shapes lists the shape parameters of all models, each name once.
func Shapes() []*Shape {
	var shapes []*Shape
	for _, model := range Models() {
		shape := model.Traits().Shape
		if shape != nil && !slices.ContainsFunc(shapes, func(s *Shape) bool { return s.Name == shape.Name }) {
			shapes = append(shapes, shape)
		}
	}
	return shapes
}

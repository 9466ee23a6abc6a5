package model

import (
	"math"
	"testing"
)

func TestTextsThatShareWordsLieClosest(t *testing.T) {
	cosine := func(a, b string) (sum float64) {
		other := wordVector(b, smallDimensions)
		for i, value := range wordVector(a, smallDimensions) {
			sum += value * other[i]
		}
		return sum
	}
	if near, far := cosine("refund window", "The Refund window is 30 days."), cosine("refund window", "Zebras have stripes."); near <= far {
		t.Errorf("the related text scores %v, and the other %v", near, far)
	}
	for _, text := range []string{"", "one", "größe 大小 one one"} {
		if length := cosine(text, text); math.Abs(length-1) > 1e-9 {
			t.Errorf("the vector of %q has the squared length %v", text, length)
		}
	}
}

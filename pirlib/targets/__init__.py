"""What a model can be made for: releases, their signatures, and consumers."""

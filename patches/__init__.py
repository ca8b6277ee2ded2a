"""Facts about Paddle releases, as data: releases, signatures, patches and hazards."""

"""What to do when something happens, kept apart from the incidents in which it did."""

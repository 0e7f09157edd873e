"""Estimating players' traits from their recorded decisions."""

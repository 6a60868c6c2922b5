"""The experiment of "Forest Fire Prediction with Imbalanced Data Using a Deep Neural Network Method", with controls."""

from emberwatch.papers.burned_area.experiment import Reproduction, reproduce_burned_area
from emberwatch.papers.burned_area.protocol import FULL, QUICK, Protocol

__all__ = ["FULL", "QUICK", "Protocol", "Reproduction", "reproduce_burned_area"]

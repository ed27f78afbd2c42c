"""C4.5 trees and their rules, on tables. Knows nothing of words."""

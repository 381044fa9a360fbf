"""Should updating be turned on, and with what settings?"""
